// What the rewritten source calls, so that a thread's whole state can be told: its calls, variables and objects.

/** @typedef {() => unknown[]} Variables Names and values, in turn. */
/** @typedef {{site: number, variables: Variables | null}} Frame */
/** @typedef {{key: string, label: string, readers: number[]}} Mark `readers` has up to two of the first threads. */
/** @typedef {{site: number} | {file: number, line: number}} Place */

/** The site of a frame of a built-in that calls back. */
const BUILT_IN = -1;
const ORIGINAL = {
  set: Map.prototype.set,
  apply: Reflect.apply,
  construct: Reflect.construct,
  remove: Reflect.deleteProperty,
  keys: Object.keys,
  values: Object.values,
  entries: Object.entries,
  parse: JSON.parse,
  flat: Array.prototype.flat,
  matchAll: String.prototype.matchAll,
};

/** @param {unknown[]} items @returns {any[]} */
function flat(items) {
  return ORIGINAL.flat.call(items);
}

/** Copy it before calling `map` or the like on it, which would add a frame. @type {Frame[]} */
const frames = [];
let lastSite = 0;
/** By the program itself. @type {unknown} */
let lastThrown;
let isSettingUp = true;
/** All that the threads find when they start. @type {Map<unknown, Mark>} */
const world = new Map();
/** How to put back each part of the world that this thread has changed. @type {Map<unknown, () => void>} */
const changed = new Map();
/** @type {WeakMap<Function, {id: number, variables: Variables}>} */
const closures = new WeakMap();
/** @type {Map<string, Cell>} */
const globalCells = new Map();
/** Objects of the program are watched, and ours are not. @type {WeakSet<object>} */
const ours = new WeakSet();

/** A variable that outlives a call, or that several functions use. */
class Cell {
  /** @param {string} name @param {string} key @param {(isSet: boolean, value?: unknown) => unknown} access */
  constructor(name, key, access) {
    this.name = name;
    this.key = key;
    this.access = access;
  }

  read() {
    try {
      return this.access(false);
    } catch {
      // A `let` that has not been reached yet.
      return undefined;
    }
  }
}

/** The state of a `for … of` or `for … in`, which the engine would hide. */
class Loop {
  /** @param {any} source @param {boolean} overKeys @param {Cell[]} targets @param {number} site */
  constructor(source, overKeys, targets, site) {
    /** @type {any[]} */
    this.items = [];
    if (overKeys) {
      for (const key in listable(source)) this.items[this.items.length] = key;
      this.items = inRhinosOrder(this.items, (key) => key);
    } else {
      this.items = Array.isArray(source) ? source : [...source];
    }
    this.owner = overKeys ? Object(source) : null;
    this.at = 0;
    Object.defineProperty(this, "announce", { value: () => targets.forEach((it) => noteWrite(it, site)) });
  }

  [Symbol.iterator]() {
    return this;
  }

  next() {
    while (this.owner && this.at < this.items.length && !(this.items[this.at] in this.owner)) this.at++;
    if (this.at >= this.items.length) return { done: true };
    /** @type {any} */ (this).announce();
    return { value: this.items[this.at++] };
  }
}

/** @param {unknown} thing @param {string} label @returns {Mark} */
function addToWorld(thing, label) {
  const mark = { key: `#${worldThings.length}`, label, readers: [] };
  worldThings[worldThings.length] = thing;
  ORIGINAL.set.call(world, thing, mark);
  return mark;
}
/** By the number in each one's key. @type {unknown[]} */
const worldThings = [];

/** @param {string} name */
function globalCell(name) {
  let cell = globalCells.get(name);
  if (!cell) {
    const scope = /** @type {Record<string, unknown>} */ (globalThis);
    cell = new Cell(name, name, (isSet, value) => (isSet ? (scope[name] = value) : scope[name]));
    ORIGINAL.set.call(globalCells, name, cell);
    ORIGINAL.set.call(world, cell, { key: name, label: name, readers: [] });
  }
  return cell;
}

/** @param {any} thing @returns {() => void} */
function restorer(thing) {
  if (thing instanceof Cell) {
    const [value, isNewGlobal] = [thing.read(), globalCells.get(thing.name) === thing && !(thing.name in globalThis)];
    return () => void (isNewGlobal ? ORIGINAL.remove(globalThis, thing.name) : thing.access(true, value));
  }
  const [entries, length] = [ORIGINAL.entries(thing), Array.isArray(thing) ? thing.length : null];
  const members = thing instanceof Map || thing instanceof Set ? [...thing.entries()] : null;
  return () => {
    for (const key of ORIGINAL.keys(thing)) delete thing[key];
    for (const [key, value] of entries) thing[key] = value;
    if (length !== null) thing.length = length;
    if (members) thing.clear();
    for (const [key, value] of members ?? []) void (thing instanceof Map ? thing.set(key, value) : thing.add(key));
  };
}

/** Comes before each change to an object or a cell. @template T @param {T} thing @param {number} site */
function noteWrite(thing, site) {
  lastSite = site;
  if (!thread) return thing;
  const mark = world.get(thing);
  if (mark) {
    if (!changed.has(thing)) ORIGINAL.set.call(changed, thing, restorer(thing));
    if (mark.readers.some((reader) => reader !== thread?.root)) refuseSharing(mark.label, site);
    step.changes[mark.key] = [mark.label, site];
  } else if (thread.lent.has(thing)) {
    const { key, label } = /** @type {Mark} */ (thread.lent.get(thing));
    step.changes[key] = [label, site];
  } else if (thread.borrowed.get(thing)?.readers.length) {
    refuseSharing(thread.borrowed.get(thing)?.label ?? "", site);
  }
  return thing;
}

/** @param {string} label @param {number} site @returns {never} */
function refuseSharing(label, site) {
  return leave({ sharing: [label, site] });
}

/** What the rewriting has put into the source. `rewrite/mod.rs` tells where each goes. */
const HOOKS = {
  /** @param {number} site @param {Variables | null} variables @param {() => unknown} call */
  __call(site, variables, call) {
    const depth = frames.length;
    frames[depth] = { site, variables };
    if (site !== BUILT_IN) lastSite = site;
    try {
      return call();
    } finally {
      frames.length = depth;
    }
  },
  /** @param {number} id @param {Variables} variables @param {Function} closure */
  __closure(id, variables, closure) {
    closures.set(closure, { id, variables });
    return closure;
  },
  /** @param {string} name @param {string} key @param {(isSet: boolean, value?: unknown) => unknown} access */
  __cell(name, key, access) {
    const cell = new Cell(name, key, access);
    if (isSettingUp) addToWorld(cell, name);
    return cell;
  },
  __global: globalCell,
  __write: noteWrite,
  /** For any field but `data`. @param {unknown} thing @param {number} site */
  __writeField(thing, site) {
    if ((thing instanceof EventSet || thing === STORE) && !isProvengo) {
      throw new TypeError(thing === STORE ? "`bp.store` has no fields; use `put`" : "an event takes no further fields; use its data");
    }
    return noteWrite(thing, site);
  },
  /** Has the operands of `==` and the like. @param {unknown} left @param {unknown} right @param {boolean} isStrict */
  __equal(left, right, isStrict) {
    if (left instanceof BEvent && (left === right || (world.has(left) && world.has(right) && left.equals(right)))) noteComparison(left);
    return isStrict ? left === right : left == right;
  },
  /** @param {Cell} cell */
  __isLent: (cell) => thread?.lent.has(cell),
  /** The value may have taken a step to come. @param {number} site @param {Cell} cell @param {unknown} value */
  __assign(site, cell, value) {
    noteWrite(cell, site);
    return value;
  },
  /** @param {number} site @param {boolean} overKeys @param {Cell[]} targets @param {unknown} source */
  __loop: (site, overKeys, targets, source) => new Loop(source, overKeys, targets, site),
  /** @param {number} site @param {boolean} isSet @param {unknown} first @param {unknown} value */
  __const(site, isSet, first, value) {
    if (isSet && !Object.is(first, value)) step.stale[site] = true;
    return isSet ? first : value;
  },
  /** @param {number} site @param {unknown} value */
  __throw(site, value) {
    lastSite = site;
    return (lastThrown = value);
  },
  /** Begins each `catch` and `finally`, which must not run while a thread is only being put away. @param {unknown} [error] */
  __handle(error, isRead = false) {
    if (departure) throw departure;
    if (error instanceof Error && isExhaustion(error)) throw error;
    if (isRead && error instanceof Error && error !== lastThrown && !(error instanceof FailedAssertion) && !isProvengo) {
      refuse(`this reads an exception whose text would be Rhino's or Java's (${error.message})`);
    }
  },
  /** @param {unknown} value */
  __same: (value) => value,
  __double: unmarked,
  __standIn: standIn,
};

/** @param {object} owner @param {string} name @param {unknown} value */
function hide(owner, name, value) {
  Object.defineProperty(owner, name, { value, writable: true, configurable: true, enumerable: false });
}

/** @param {any} owner @param {string} names @param {(original: Function, self: any, args: any[]) => unknown} around */
function wrapMethods(owner, names, around) {
  for (const name of names.split(" ")) {
    const original = owner[name];
    if (!original) continue;
    /** @this {unknown} @param {any[]} args */
    const value = function (...args) {
      return around(original, this, args);
    };
    hide(owner, name, value);
  }
}

function watchBuiltIns() {
  /** @type {Parameters<typeof wrapMethods>[2]} */
  const changing = (original, self, args) => ORIGINAL.apply(original, noteWrite(self, userSite()), args);
  wrapMethods(Array.prototype, "push pop shift unshift splice sort reverse fill copyWithin", changing);
  wrapMethods(Map.prototype, "set delete clear", changing);
  wrapMethods(Set.prototype, "add delete clear", changing);
  wrapMethods(Object, "assign defineProperty defineProperties setPrototypeOf", (original, self, args) => {
    noteWrite(args[0], userSite());
    return ORIGINAL.apply(original, self, args);
  });
  /** @type {Parameters<typeof wrapMethods>[2]} */
  const callingBack = (original, self, args) => HOOKS.__call(BUILT_IN, null, () => ORIGINAL.apply(original, self, args));
  const callers = "forEach map flatMap filter some every find findIndex reduce reduceRight sort";
  wrapMethods(Array.prototype, callers, callingBack);
  wrapMethods(Array, "from", callingBack);
  for (const owner of [Map.prototype, Set.prototype]) wrapMethods(owner, "forEach", callingBack);
  wrapMethods(Function.prototype, "bind", (original, self, args) => {
    const bound = ORIGINAL.apply(original, self, args);
    const call = (/** @type {unknown[]} */ ...more) => callingBack(bound, undefined, more);
    return HOOKS.__closure(BUILT_IN, () => ["function", self, "bound", args], call);
  });
}

/** All that an object is: a text, and the values in it. @param {any} thing @returns {[string, unknown[]]} */
function partsOf(thing) {
  if (thing instanceof Cell) return ["cell", [thing.read()]];
  if (thing === globalThis) return ["global", Object.keys(thing).map(globalCell)];
  if (thing instanceof BEvent) return [`event ${JSON.stringify(thing.name)}`, [thing.data]];
  const prototype = Object.getPrototypeOf(thing);
  const [keys, values] = [JSON.stringify(ORIGINAL.keys(thing)), ORIGINAL.values(thing)];
  if (prototype === Object.prototype) return [keys, values];
  if (Array.isArray(thing)) return [`array ${thing.length}${keys}`, values];
  if (typeof thing === "function") {
    const closure = closures.get(thing);
    const captured = closure?.variables().filter((_, at) => at % 2 === 1) ?? [];
    return [`function ${closure?.id ?? thing.name}${keys}`, [...captured, ...values, thing.prototype]];
  }
  if (thing instanceof Map || thing instanceof Set) return [`members${keys}`, [...flat([...thing.entries()]), ...values]];
  const kind = Object.prototype.toString.call(thing).slice(8, -1);
  if (/Iterator|Weak|Promise|Generator|Buffer/.test(kind)) refuse(`the state of a \`${kind}\` cannot be told`);
  const inner = kind === "Object" ? "" : `${kind} ${String(thing)} ${Number(thing.lastIndex ?? thing)}`;
  return [`${inner}${keys}`, [...values, prototype]];
}

/** @param {unknown} value @returns {value is object} */
function hasParts(value) {
  return ((typeof value === "object" && value !== null) || typeof value === "function") && !ours.has(value);
}

/**
 * Meets all that can be reached from a value, for as long as `meet` says that it is new.
 * @param {unknown} value @param {Pick<Mark, "key" | "label">} owner The variable by which it is reached.
 * @param {(thing: object, owner: Pick<Mark, "key" | "label">) => boolean} meet
 */
function reach(value, owner, meet) {
  if (!hasParts(value)) return;
  const own = value instanceof Cell ? { key: `cell ${value.key}`, label: value.name } : owner;
  if (!meet(value, own)) return;
  const inner = value instanceof Cell ? { key: `in ${value.key}`, label: value.name } : owner;
  for (const part of partsOf(value)[1]) reach(part, inner, meet);
}

/** A text that is the same only for values that no code can tell apart. @param {unknown[]} values */
function fingerprint(values, isWorldUntouched = changed.size === 0) {
  const seen = new Map();
  let text = "";
  /** @param {unknown} value */
  const write = (value) => {
    if (typeof value === "string") text += JSON.stringify(value);
    else if (typeof value === "number") text += javaKey(value);
    else if (!hasParts(value)) text += `${(typeof value)[0]}${String(value)}`;
    else if (seen.has(value)) text += `@${seen.get(value)}`;
    else {
      const mark = world.get(value);
      text += mark?.key ?? (thread?.lent.has(value) ? "!" : thread?.borrowed.has(value) ? "?" : "");
      if (mark && isWorldUntouched) return;
      const shared = changed.has(value) ? mark : thread?.borrowed.get(value);
      if (shared) step.holds[shared.key] = true;
      ORIGINAL.set.call(seen, value, seen.size);
      const [head, parts] = partsOf(value);
      text += `${head}(`;
      for (const part of parts) {
        write(part);
        text += ",";
      }
      text += ")";
    }
  };
  write(values);
  return text;
}
