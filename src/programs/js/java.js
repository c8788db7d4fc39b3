// Values as BPjs's Java sees them: when two are equal, and how one prints.
//
// To Rhino a number is a `Double`, but some built-ins give a `Long` or an `Integer`, and inside an event's data those
// are not equal. QuickJS too has two forms of a whole number, which no program can tell apart and which copying keeps.
// So the float form marks a number that is no `Double`, and `__double` takes the mark off each result of arithmetic.

const [LONG, INTEGER, UNKNOWN] = [1, 2, 3];
/** What the mark on each number stands for, as the top level and then the running thread have set it. @type {Map<number, number>[]} */
const [firstClasses, ownClasses] = [new Map(), new Map()];
/** A `Set` takes the mark off a zero. */
const ZERO_IN_A_SET = 0.5;

/** @template T @param {T} value @param {number} javaClass @returns {T} */
function marked(value, javaClass) {
  if (typeof value !== "number" || value % 1 !== 0 || Math.abs(value) >= 2 ** 52) return value;
  noteClass(value, javaClass);
  return /** @type {T} */ (value + 0.5 - 0.5);
}

/** @param {number} value @param {number} javaClass */
function noteClass(value, javaClass) {
  const classes = isSettingUp ? firstClasses : ownClasses;
  ORIGINAL.set.call(classes, value, (classes.get(value) ?? 0) | javaClass);
}

/** @template T @param {T} value @returns {T} */
function unmarked(value) {
  return typeof value === "number" && Object.is(value | 0, value) ? /** @type {T} */ (value | 0) : value;
}

/** 0 for a `Double`. @param {number} value */
function classOf(value) {
  const key = value === 0 && !isFloat(value) ? ZERO_IN_A_SET : value;
  const javaClass = value % 1 === 0 ? (firstClasses.get(key) ?? 0) | (ownClasses.get(key) ?? 0) : 0;
  if (javaClass === 0 || Object.is(value, -0) || (key === value && !isFloat(value))) return 0;
  // A large number has the float form anyway.
  return (value | 0) === value ? javaClass : UNKNOWN;
}

/** Rhino hands `undefined` to Java as a word, and a whole number as a `Long`. @param {unknown} value */
function forJava(value) {
  return value === undefined ? "undefined" : marked(value, LONG);
}

/** Stands in for the owner of a field or a method that means something else to Rhino. `rewrite/values.rs` lists them. @param {any} owner @param {string} name */
function standIn(owner, name, isCalled = false) {
  const [value, isArray] = [owner[name], Array.isArray(owner)];
  if (isCalled && typeof value === "function") {
    /** @param {unknown[]} args */
    const call = (...args) => {
      if ((owner instanceof Map || owner instanceof Set) && args[0] instanceof EventSet && owner.has(args[0])) {
        refuse("in BPjs a `Map` or `Set` seldom finds an event again; use its name as the key");
      }
      const result = ORIGINAL.apply(value, owner, args);
      if (owner === JSON && /,\s*"-\d+":/.test(String(result))) refuse("Rhino's `JSON.stringify` puts negative keys first");
      if (closures.has(value) || /^(get|delete|has|set|add)$/.test(name)) return result;
      return marked(result, isArray && name.endsWith("ndexOf") ? LONG : INTEGER);
    };
    return { [name]: call };
  }
  const isBuiltIn = isArray ? name === "index" && "input" in owner : Object.prototype.toString.call(owner) !== "[object Object]";
  return { [name]: isBuiltIn ? marked(value, INTEGER) : value };
}

function markWhatBuiltInsGive() {
  /** @param {number} at @returns {Parameters<typeof wrapMethods>[2]} */
  const withIndexAt = (at) => (original, self, args) => {
    const which = original === from ? 1 : 0;
    const callback = args[which];
    if (closures.has(callback) && (callback.length > at || callback.length === 0)) {
      /** @this {unknown} @param {unknown[]} given */
      args[which] = function (...given) {
        given[at] = marked(given[at], LONG);
        return ORIGINAL.apply(callback, this, given);
      };
    }
    return ORIGINAL.apply(original, self, args);
  };
  const from = Array.from;
  wrapMethods(Array.prototype, "forEach map filter some every find findIndex", withIndexAt(1));
  wrapMethods(Array.prototype, "reduce reduceRight", withIndexAt(2));
  wrapMethods(Array, "from", withIndexAt(1));
  wrapMethods(Array.prototype, "keys", (original, self) => [...original.call(self)].map((it) => marked(it, INTEGER)).values());
  wrapMethods(Array.prototype, "entries", (original, self) => {
    return [...original.call(self)].map(([at, it]) => [marked(at, INTEGER), it]).values();
  });
  wrapMethods(JSON, "parse", (original, _, [text, revive]) => {
    return original(text, /** @this {unknown} @param {string} key @param {any} it */ function (key, it) {
      const value = typeof it === "number" && (it | 0) === it ? marked(it, INTEGER) : it;
      return revive ? revive.call(this, key, value) : value;
    });
  });
  wrapMethods(Map.prototype, "set", (original, self, [key, value]) => original.call(self, unmarked(key), value));
  wrapMethods(Set.prototype, "add", (original, self, [member]) => {
    if (member === 0 && classOf(member) !== 0) noteClass(ZERO_IN_A_SET, UNKNOWN);
    return original.call(self, member);
  });
}

/** The same only for values that BPjs takes for equal. It has `?` outside quotes if that is not known. @param {any} value @returns {string} */
function javaKey(value) {
  if (typeof value === "number") {
    return `${Object.is(value, -0) ? "-0" : value}${[value % 1 === 0 ? ".0" : "", "L", "I", "?"][classOf(value)]}`;
  }
  if (value instanceof BEvent) return `${JSON.stringify(value.name)}(${dataKey(value.data)})`;
  if (value instanceof EventSet) return `set ${JSON.stringify(setKey(value))}`;
  if (!hasParts(value)) return value === undefined ? "null" : show(value);
  return `{${ORIGINAL.keys(value).sort().map((key) => `${JSON.stringify(key)}:${javaKey(/** @type {any} */ (value)[key])}`)}}`;
}

/** To BPjs, two predicates with the same name and text are equal, whatever their variables hold. @param {EventSet} set @returns {string} */
function setKey(set) {
  if (set instanceof BEvent) return eventKey(set);
  // It cannot get at the text of an arrow function.
  if (set.test && !set.test.prototype) return `${set.name} ${fingerprint([set.test])}`;
  if (set.test) return `${set.name} ${String(set.test).replace(/__\w+(\(\d+)?/g, "").replace(/\s+/g, " ")}`;
  const parts = (set.parts ?? []).map(setKey);
  return `${set.kind}(${JSON.stringify(set.kind === "xor" ? parts : parts.sort())})`;
}

/** A Java set keeps the first of those that it takes for equal. @param {EventSet[]} sets */
function withoutLookalikes(sets) {
  if (isProvengo || sets.filter((it) => !(it instanceof BEvent)).length < 2) return sets;
  const keys = sets.map(setKey);
  return sets.filter((_, at) => keys.indexOf(keys[at]) === at);
}

/** For what has been through `forJava`. @param {unknown} value */
function dataKey(value) {
  return typeof value === "number" ? String(value) : javaKey(value);
}

/** @param {string} key */
function isKnown(key) {
  return !key.includes("?") || !key.replace(/"(?:[^"\\]|\\.)*"/g, "").includes("?");
}

/** As BPjs prints what is inside an event's data. @param {any} value @returns {string} */
function javaText(value) {
  if (typeof value === "string") return `"${value}"`;
  if (value === null || value === undefined) return "<null>";
  if (typeof value === "number" && classOf(value) === 0 && Number.isFinite(value)) {
    const isPlain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7);
    const text = isPlain ? `${Object.is(value, -0) ? "-" : ""}${value}` : value.toExponential();
    return text.replace(/^(-?\d+)(e|$)/, "$1.0$2").replace(/e\+?/, "E");
  }
  if (!hasParts(value) || value instanceof EventSet) return String(value);
  if (value instanceof Set) return `Set[${[...value].map(javaText).join(", ")}]`;
  const entries = Object.entries(value).map(([key, it]) => `${key}:${javaText(it)}`);
  return Array.isArray(value) ? `[${entries.join(" | ")}]` : `{${entries.join(", ")}}`;
}
