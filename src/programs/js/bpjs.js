// The object `bp`, as BPjs 0.12.4 has it.

/** @typedef {"all" | "none" | "test" | "not" | "anyOf" | "allOf" | "xor" | "event"} SetKind */

class EventSet {
  /** @param {SetKind} kind @param {EventSet[]} [parts] @param {string} [name] @param {Function} [test] */
  constructor(kind, parts, name, test) {
    if (kind === "event") return;
    this.kind = kind;
    const sets = [...(parts ?? [])].map(asSet);
    /** @type {EventSet[]} */
    this.parts = kind === "xor" ? sets : withoutLookalikes(sets);
    this.name = name;
    this.test = test;
  }

  /** @param {BEvent} event @returns {boolean} */
  contains(event) {
    /** @type {EventSet[]} */
    const parts = this.parts ?? [];
    /** @param {EventSet} part */
    const has = (part) => part.contains(event);
    if (this.kind === "anyOf") return parts.some(has);
    if (this.kind === "allOf") return parts.every(has);
    if (this.kind === "not") return !has(parts[0]);
    if (this.kind === "xor") return has(parts[0]) !== has(parts[1]);
    if (!this.test) return this.kind === "all";
    const answer = HOOKS.__call(BUILT_IN, null, () => this.test?.call(undefined, event));
    if (typeof answer === "boolean") return answer;
    throw new TypeError(`the predicate of the event set "${this.name}" gave ${sketch(answer)}, and not true or false`);
  }

  /** @param {EventSet} other */
  and(other) {
    return joined("allOf", this, other);
  }
  /** @param {EventSet} other */
  or(other) {
    return joined("anyOf", this, other);
  }
  /** @param {EventSet} other */
  xor(other) {
    return new EventSet("xor", [this, other]);
  }
  /** @param {EventSet} other */
  nor(other) {
    return this.or(other).negate();
  }
  /** @param {EventSet} other */
  nand(other) {
    return this.and(other).negate();
  }
  /** @param {EventSet} other */
  except(other) {
    return this.and(asSet(other).negate());
  }
  negate() {
    return new EventSet("not", [this]);
  }
  getName() {
    return this.name;
  }
  hashCode() {
    refuse("`hashCode` is Java's");
  }
  getClass() {
    refuse("`getClass` needs Java's classes");
  }
  /** @param {unknown} other */
  equals(other) {
    return this === other;
  }
  /** @returns {string} */
  toString() {
    if (isProvengo) return show(this);
    if (this.test) return `[JsEventSet: ${this.name}]`;
    const isPlain = this.kind === "all" || this.kind === "none";
    return isPlain ? `{${this.kind}}` : `${this.kind}(${this.parts?.join(this.kind === "xor" ? ", " : ",")})`;
  }
  toJSON() {
    return isProvengo ? { ...this } : String(this);
  }
}

/** @param {SetKind} kind @param {EventSet} first @param {EventSet} second */
function joined(kind, first, second) {
  if (first.kind === kind) return new EventSet(kind, [...(first.parts ?? []), ...(second?.kind === kind ? (second.parts ?? []) : [second])]);
  if (!isProvengo && setKey(first) === setKey(asSet(second))) refuse("BPjs fails to join two sets that it takes for equal");
  return new EventSet(kind, [first, second]);
}

class BEvent extends EventSet {
  /** @param {string} name @param {any} data */
  constructor(name, data) {
    super("event");
    this.name = name;
    this.data = data;
  }

  /** @override @param {unknown} other */
  equals(other) {
    return other instanceof BEvent && this.name === other.name && eventKey(this) === eventKey(other);
  }
  /** @override @param {BEvent} event */
  contains(event) {
    return this.equals(event);
  }
  get maybeData() {
    return this.data;
  }
  getData() {
    return this.data;
  }
  getDataField() {
    return new Optional(this.data);
  }
  /** @param {BEvent} other */
  compareTo(other) {
    return Number(this.name > other.name) - Number(this.name < other.name);
  }
  /** @param {unknown} data */
  setData(data) {
    noteWrite(this, lastSite).data = forJava(data);
  }
  /** @override */
  toString() {
    const data = hasParts(this.data) ? javaText(this.data) : String(this.data);
    return `[BEvent name:${this.name}${this.data === null ? "" : ` data:${data}`}]`;
  }
}

class Optional {
  /** @param {unknown} value */
  constructor(value) {
    this.value = value;
  }
  isPresent() {
    return this.value !== null;
  }
  isEmpty() {
    return this.value === null;
  }
  get() {
    if (this.value === null) throw new TypeError("the event has no data");
    return this.value;
  }
  /** @param {unknown} other */
  orElse(other) {
    return this.value ?? other;
  }
}

/** @param {unknown} value @returns {EventSet} */
function asSet(value) {
  if (value instanceof EventSet) return value;
  throw new TypeError(`${sketch(value)} is neither an event nor a set of events`);
}

/** What `bp.hot` gives. */
class SyncBuilder {
  /** @param {boolean} isHot */
  constructor(isHot) {
    if (typeof isHot !== "boolean") throw new TypeError("`hot` takes true or false");
    this.isHot = isHot;
  }
  /** @param {any} statement @param {unknown} [priority] */
  sync(statement, priority) {
    return sync(statement, this.isHot, priority);
  }
  /** @param {boolean} isHot */
  hot(isHot) {
    return new SyncBuilder(isHot);
  }
}

/** A Java collection. @template T @extends {Array<T>} */
class Collection extends Array {
  size() {
    return this.length;
  }
  isEmpty() {
    return this.length === 0;
  }
  /** @param {T} item */
  contains(item) {
    return this.includes(item);
  }
  toArray() {
    return [...this];
  }
}

/** Where Java's `HashMap` of this size puts a key, which decides the order of its keys. @param {string} key @param {number} size */
function bucket(key, size) {
  const hash = key.split("").reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) | 0, 0);
  return (hash ^ (hash >>> 16)) & (Math.max(16, 2 ** Math.ceil(Math.log2(size / 0.75))) - 1);
}

/** What the source has put into the store before the threads start. @type {Map<string, unknown>} */
const firstStore = new Map();

/** Predicates and interrupt handlers belong to no thread, and so see the store as it was at the start. */
function isInThread() {
  return thread !== null && !thread.isAside;
}

/** @param {unknown} key */
function storeKey(key) {
  if (typeof key === "string") return key;
  return refuse("a key of the store has to be a string");
}

/** `undefined` stands for no entry. @param {string} key */
function readStore(key) {
  if (!isInThread()) return firstStore.get(key);
  if (!step.entries.has(key)) {
    const encoded = step.store.get(key);
    const value = encoded === undefined ? undefined : decodeWhole(encoded);
    step.entries.set(key, { value, isPut: false, fetched: [value, JSON.stringify(encodeWhole(value))] });
  }
  return step.entries.get(key)?.value;
}

/** @param {string} key @param {unknown} value */
function writeStore(key, value) {
  if (isInThread()) step.entries.set(key, { fetched: step.entries.get(key)?.fetched, value, isPut: true });
  else if (!isSettingUp) refuse("a predicate or an interrupt handler changes the store");
  else if (value === undefined) firstStore.delete(key);
  else firstStore.set(key, value);
}

const STORE = {
  get: (/** @type {unknown} */ key) => readStore(storeKey(key)) ?? null,
  has: (/** @type {unknown} */ key) => readStore(storeKey(key)) !== undefined,
  put: (/** @type {unknown} */ key, /** @type {unknown} */ value) => writeStore(storeKey(key), forJava(value)),
  remove: (/** @type {unknown} */ key) => writeStore(storeKey(key), undefined),
  keys() {
    step.readsAll = true;
    const known = isInThread() ? [...step.store.keys(), ...step.entries.keys()] : [...firstStore.keys()];
    const keys = [...new Set(known)].filter(STORE.has).sort();
    return Collection.from(keys.sort((a, b) => bucket(a, keys.length) - bucket(b, keys.length)));
  },
  values: () => STORE.keys().map(STORE.get),
  size: () => STORE.keys().length,
  filter: () => refuse("`bp.store.filter` gives a Java map"),
  entrySet: () => refuse("`bp.store.entrySet` gives a Java set"),
};

/** @param {string} level */
function logger(level) {
  /** @param {unknown} message @param {unknown[]} args */
  return (message, ...args) => {
    if (isReplaying() || step.log.length >= 100) return;
    /** @param {unknown} value */
    const text = (value) => (typeof value === "string" ? value : sketch(value));
    const filled = text(message).replace(/\{(\d+)[^}]*\}/g, (all, at) => (at < args.length ? text(args[at]) : all));
    step.log.push(`${level}${filled}`);
  };
}

/** @param {string} what @returns {() => never} */
function unrepeatable(what) {
  return () => refuse(`${what} differs from run to run, so no search can cover it`);
}

const THREAD = {
  get name() {
    return ownThread("bp.thread").name;
  },
  get data() {
    return ownThread("bp.thread").data;
  },
  set data(value) {
    ownThread("bp.thread").data = forJava(value);
  },
  getData: () => THREAD.data,
  setData: (/** @type {unknown} */ value) => void (THREAD.data = value),
};

const [ALL, NONE] = [new EventSet("all"), new EventSet("none")];

/** @param {SetKind} kind */
function combination(kind) {
  return (/** @type {any[]} */ ...parts) => new EventSet(kind, flat(parts));
}

const BP = {
  Event: (/** @type {unknown} */ name, /** @type {unknown[]} */ ...data) =>
    new BEvent(String(name), data.length > 0 ? forJava(data[0]) : null),
  /** @param {unknown} name @param {unknown} test */
  EventSet(name, test) {
    if (typeof test !== "function") throw new TypeError("`bp.EventSet` takes a name and a function");
    return new EventSet("test", [], String(name), test);
  },
  all: ALL,
  none: NONE,
  allExcept: (/** @type {unknown} */ set) => asSet(set).negate(),
  eventSets: { all: ALL, none: NONE, not: combination("not"), anyOf: combination("anyOf"), allOf: combination("allOf") },
  registerBThread: register,
  sync: (/** @type {unknown} */ statement, /** @type {unknown} */ priority) => sync(statement, false, priority),
  hot: (/** @type {boolean} */ isHot) => new SyncBuilder(isHot),
  /** @param {unknown[]} args */
  ASSERT(...args) {
    if (typeof args[0] !== "boolean" || args.length !== 2) {
      throw new TypeError(`\`bp.ASSERT\` takes true or false, and a message, but got ${sketch(args)}`);
    }
    if (!args[0]) throw new FailedAssertion(String(args[1]));
  },
  fork,
  /** @param {unknown} handler */
  setInterruptHandler(handler) {
    ownThread("bp.setInterruptHandler").handler = typeof handler === "function" ? handler : null;
  },
  /** @param {unknown} event */
  enqueueExternalEvent(event) {
    if (!(event instanceof BEvent)) throw new TypeError(`${sketch(event)} is no event`);
    step.enqueued.push(event);
    return event;
  },
  setWaitForExternalEvents() {},
  isWaitForExternalEvents: () => false,
  store: STORE,
  getStore: () => STORE,
  thread: THREAD,
  getThread: () => THREAD,
  log: {
    fine: logger("fine: "),
    info: logger(""),
    warn: logger("warning: "),
    error: logger("error: "),
    setLevel() {},
    getLevel: () => "Info",
  },
  random: Object.fromEntries(["nextInt", "nextFloat", "nextBoolean"].map((it) => [it, unrepeatable("`bp.random`")])),
  getTime: unrepeatable("the time"),
  getJavaThreadName: () => "thread",
};
