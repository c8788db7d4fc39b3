// Where Rhino 1.7.14 differs from the standard, and what no search can cover.

/** @type {[object, string][]} */
const LACKING = [
  [Array.prototype, "at findLast findLastIndex flat flatMap toReversed toSorted toSpliced with"],
  [String.prototype, "at matchAll replaceAll"],
  [Object, "getOwnPropertyDescriptors groupBy hasOwn"],
  [Set.prototype, "difference intersection isDisjointFrom isSubsetOf isSupersetOf keys symmetricDifference union"],
  [Map, "groupBy"],
];

/** Whole numbers come first, the negative ones too. @template T @param {T[]} items @param {(item: T) => string} keyOf */
function inRhinosOrder(items, keyOf) {
  let hasNegative = false;
  for (const item of items) hasNegative ||= keyOf(item)[0] === "-";
  if (!hasNegative) return items;
  /** @param {T} item */
  const place = (item) => (String(Number(keyOf(item)) | 0) === keyOf(item) ? Number(keyOf(item)) : 2 ** 31);
  return items.sort((a, b) => place(a) - place(b));
}

/** As Java does: by letters, and only then small before capital. @param {string} first @param {string} second */
function collate(first, second) {
  if (first === second) return 0;
  if (/\W/.test(first + second)) refuse("`localeCompare` goes by Java's tables for signs and spaces; use `<` and `>`");
  const [a, b] = [first, second].map((it) => it.toLowerCase().replace(/_/g, " "));
  return (a === b ? first > second : a < b) ? -1 : 1;
}

/** For each event that was made before the threads started, how it has been used. @type {Map<unknown, Record<string, true>>} */
const eventUses = new Map();

/**
 * `==` asks whether two events are one object. If an equal one is requested too, the answer depends on whose request was taken.
 * @param {unknown} event @param {"isCompared" | "isCopied"} use
 */
function noteIdentity(event, use) {
  if (!(event instanceof BEvent) || !world.has(event)) return;
  const uses = { ...eventUses.get(event), [use]: true };
  ORIGINAL.set.call(eventUses, event, uses);
  if (uses.isCompared && uses.isCopied) {
    refuse(`the event ${event.name} is made more than once, and compared with \`==\` or \`indexOf\`; use \`equals\``);
  }
}

/** The events that a thread has made, requested and been given. @type {WeakSet<object>} */
const cameBack = new WeakSet();

/** For an event that `==` or `indexOf` has found equal to another, or might have. @param {unknown} event */
function noteComparison(event) {
  if (cameBack.has(/** @type {object} */ (event))) {
    refuse("BPjs's runner gives a thread back the very event that it has made, and its verifier a copy; use `equals`, not `==` or `indexOf`");
  }
  if (event instanceof BEvent && world.has(event)) noteIdentity(worldEvents.get(eventKey(event)), "isCompared");
}

/** @template T @param {T} value */
function listable(value) {
  if (value instanceof EventSet && !isProvengo) refuse("the keys of an event or a set of events are the names of Java's methods");
  return value;
}

function imitateRhino() {
  // Provengo need not have BPjs's version of it.
  for (const [owner, names] of isProvengo ? [] : LACKING) for (const name of names.split(" ")) ORIGINAL.remove(owner, name);
  hide(String.prototype, "localeCompare", /** @this {string} @param {unknown} other */ function (other) {
    return collate(String(this), String(other));
  });
  wrapMethods(Object, "keys", (original, _, [it]) => inRhinosOrder(original(listable(it)), (key) => key));
  wrapMethods(Object, "entries", (original, _, [it]) => inRhinosOrder(original(listable(it)), ([key]) => key));
  const isObject = (/** @type {any} */ it) => Object.prototype.isPrototypeOf.call(Object.prototype, it) && !(it instanceof EventSet);
  if (!isProvengo) Object.defineProperty(Object, Symbol.hasInstance, { value: isObject });
  wrapMethods(Object, "values", (_, __, [it]) => Object.entries(it).map(([, value]) => value));
  wrapMethods(Array.prototype, "indexOf lastIndexOf includes", (original, self, args) => {
    const answer = ORIGINAL.apply(original, self, args);
    if (answer !== false && answer !== -1) noteComparison(args[0]);
    return answer;
  });
  hide(String.prototype, "equals", /** @this {string} @param {unknown} other */ function (other) {
    return String(this) === String(other);
  });
  hide(String.prototype, "equalsIgnoreCase", /** @this {string} @param {unknown} other */ function (other) {
    return this.toLowerCase() === String(other).toLowerCase();
  });
  hide(Math, "random", unrepeatable("`Math.random`"));
  hide(Date, "now", unrepeatable("the time"));
  /** @type {ProxyHandler<DateConstructor>} */
  const timeless = {
    apply: unrepeatable("the time"),
    construct: (target, args) => (args.length > 0 ? ORIGINAL.construct(target, args) : unrepeatable("the time")()),
  };
  hide(globalThis, "Date", new Proxy(Date, timeless));
  for (const name of ["performance", "Proxy", "Reflect", "WeakRef"]) ORIGINAL.remove(globalThis, name);
  for (const name of ["eval", "Function"]) {
    const refusal = () => refuse(`\`${name}\` makes new code, whose variables playout cannot see`);
    hide(globalThis, name, Object.assign(function () { refusal(); }, name === "eval" ? {} : { prototype: Function.prototype }));
  }
  for (const name of javaNames) {
    /** @type {PropertyDescriptor} */
    const java = {
      get: () => refuse(`\`${name}\` needs Java's classes${/^[A-Z]/.test(name) ? ", unless it is a global for --set" : ""}`),
      set: (value) => void hide(globalThis, name, value),
      configurable: true,
    };
    if (!(name in globalThis)) Object.defineProperty(globalThis, name, java);
  }
  for (const [name, value] of Object.entries({ ...HOOKS, bp: BP })) hide(globalThis, name, value);
  // For `provengo.js`.
  hide(globalThis, "__scope", () => ownThread("this").scope);
  hide(globalThis, "__toldByName", (/** @type {object} */ data) => (toldByName.add(data), data));
  for (const it of [BP, BP.log, BP.eventSets, STORE, THREAD]) ours.add(it);
}
