// The data of events and the values in the store: as people read them, and as they go from thread to thread.

/** @typedef {[name: string, shown: string | null, encoded: string | null, inJava: string | null]} EventText */

const DEEPEST_DATA = 100;

/** As JSON with sorted keys, as far as it is JSON. @param {any} value @returns {string} */
function show(value, depth = 0) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return `function ${world.get(value)?.key ?? closures.get(value)?.id ?? value.name}`;
  if (typeof value !== "object" || value === null) return String(value);
  if (depth > DEEPEST_DATA) return refuse("an event's data, or a value in the store, contains itself");
  /** @param {unknown} part */
  const inner = (part) => show(part, depth + 1);
  if (value instanceof BEvent) return value.data === null ? value.name : `${value.name}(${inner(value.data)})`;
  if (value instanceof EventSet) return value.name ?? `${value.kind}${value.parts?.length ? `(${value.parts.map(inner).join(", ")})` : ""}`;
  if (value instanceof RegExp) return String(value);
  if (Array.isArray(value) || value instanceof Set || value instanceof Map) return `[${[...value].map(inner)}]`;
  if (value instanceof String || value instanceof Number || value instanceof Date) return inner(value.valueOf());
  return `{${Object.keys(value).sort().map((key) => `${JSON.stringify(key)}:${inner(value[key])}`)}}`;
}

/** For a variable or a line of the log. It is short, and never fails. @param {any} value @returns {string} */
function sketch(value, depth = 0) {
  if (value instanceof BEvent) return value.data === null ? value.name : `${value.name}(${sketch(value.data, depth + 1)})`;
  if (!hasParts(value) || typeof value === "function" || value instanceof EventSet) return show(value);
  if (depth > 2) return "…";
  const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
  /** @type {[unknown, unknown][]} */
  const entries = isList ? [...value].map((it, at) => [at, it]) : Object.entries(value);
  const shown = entries.slice(0, 12).map(([key, it]) => `${isList ? "" : `${key}: `}${sketch(it, depth + 1)}`);
  const text = [...shown, ...(entries.length > 12 ? ["…"] : [])].join(", ");
  return isList ? `[${text}]` : `{${text}}`;
}

/** What is part of the world goes by its number, so that it stays the same object. @param {any} value @returns {unknown} */
function encode(value) {
  if (typeof value === "number") {
    if (Object.is(value, -0)) return { number: "-0" };
    return Number.isFinite(value) && classOf(value) === 0 ? value : { number: String(value), class: classOf(value) };
  }
  if (value === undefined) return {};
  if (typeof value !== "object" && typeof value !== "function") return value;
  if (value === null) return null;
  if (world.has(value) && isUntouched(value)) return { thing: Number(world.get(value)?.key.slice(1)) };
  if (Array.isArray(value)) return [...value].map(encode);
  if (value instanceof BEvent) return { event: [value.name, encodeWhole(value.data)] };
  if (value instanceof Set) return { set: encode([...value]) };
  if (value instanceof Map) return { map: encode([...value]) };
  if (value instanceof String || value instanceof Number) return encode(value.valueOf());
  if (typeof value === "function") return { lost: true };
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && !world.has(prototype)) {
    refuse("only plain data, events, and what was made before the threads started can go from thread to thread");
  }
  const fields = Object.entries(value).map(([key, it]) => [key, encode(it)]);
  return { fields, prototype: prototype === Object.prototype ? undefined : encode(prototype) };
}

/** For what has been through `forJava`. @param {unknown} value */
function encodeWhole(value) {
  return Number.isFinite(value) ? value : encode(value);
}

/** @param {string} text */
function decodeWhole(text) {
  return marked(decode(ORIGINAL.parse(text)), LONG);
}

/** @param {unknown} value */
function isUntouched(value) {
  const seen = new Set();
  if (changed.size > 0) reach(value, NO_OWNER, (it) => !seen.has(it) && Boolean(seen.add(it)));
  return [...seen].every((it) => !changed.has(it));
}

/** @param {any} code @returns {any} */
function decode(code) {
  if (typeof code !== "object" || code === null) return unmarked(code);
  if (Array.isArray(code)) return code.map(decode);
  if (code.fields) {
    const object = code.prototype ? Object.create(decode(code.prototype)) : {};
    for (const [key, value] of code.fields) object[key] = decode(value);
    return object;
  }
  if (code.event) return new BEvent(code.event[0], marked(decode(code.event[1]), LONG));
  if (code.set) return new Set(decode(code.set));
  if (code.map) return new Map(decode(code.map));
  if (code.lost) return callLostFunction;
  if (code.class) return marked(Number(code.number), code.class);
  return code.number ? Number(code.number) : worldThings[code.thing];
}

function callLostFunction() {
  refuse("this calls a function that a thread has made, and has put into an event or the store");
}

/** @param {BEvent} event @returns {EventText} */
function eventText(event) {
  if (event.data === null) return [event.name, null, null, null];
  const shown = toldByName.has(event.data) ? null : show(event.data);
  return [event.name, shown, JSON.stringify(encodeWhole(event.data)), inJava(event, shown)];
}

/** The data of events whose names say all, so that it need not be printed. @type {WeakSet<any>} */
const toldByName = new WeakSet();

/** Equal for equal events. @param {BEvent} event */
function eventKey(event) {
  if (event.data === null || toldByName.has(event.data)) return event.name;
  const shown = show(event.data);
  return `${event.name}\n${inJava(event, shown) ?? shown}`;
}

/** By an event as BPjs tells it, how its data prints. @type {Map<string, string>} */
const shownData = new Map();

/** Its data as BPjs compares it, where that is not as it prints. @param {BEvent} event @param {string | null} shown */
function inJava({ name, data }, shown) {
  if (isProvengo || shown === null || !hasParts(data)) return null;
  const key = javaKey(data);
  const other = shownData.get(`${name}\n${key}`) ?? shown;
  if (!isKnown(key)) {
    refuse(`it is not known which of Java's classes a number in ${name}(${shown}) has, and BPjs compares by that; add \`+ 0\` to each`);
  }
  if (other !== shown) refuse(`BPjs does not tell the events ${name}(${other}) and ${name}(${shown}) apart; give them different names`);
  ORIGINAL.set.call(shownData, `${name}\n${key}`, shown);
  return key;
}

/** @param {EventText} text */
function eventOf([name, shown, encoded]) {
  const data = encoded === null ? null : decodeWhole(encoded);
  if (shown === null && data !== null) toldByName.add(data);
  return new BEvent(name, data);
}
