// Runs one thread at a time. It is played from its start to the state that is asked for, and then waits there.
// `protocol.rs` has the commands and the reports.

/** @typedef {{name: string, site: number, data: unknown, body: Function}} Birth */
/**
 * @typedef {object} Thread
 * @property {string} name
 * @property {number | null} root Its number among the first threads, if it is one.
 * @property {unknown} data
 * @property {object} scope
 * @property {Function | null} handler
 * @property {boolean} isAside Whether a predicate or the interrupt handler is running.
 * @property {Map<unknown, Mark>} lent What the threads that it has started can reach.
 * @property {Map<unknown, Mark>} borrowed What it was started with. It has readers if others can reach it too.
 */
/** @typedef {{value: unknown, isPut: boolean, fetched?: [unknown, string]}} Entry */
/** @typedef {{root?: number, event?: number, interrupt?: number, child?: number, fork?: number, store?: number[]}} Input */
/** @typedef {{inputs?: Input[], is_anew?: boolean, test?: [set: number, from: number]}} Command */
/** @typedef {{events: BEvent[], rest: EventSet[], whole: EventSet}} Members */

const NO_OWNER = { key: "data", label: "bp.thread.data" };

class FailedAssertion extends Error {
  site = userSite();
}

/** @type {Birth[]} */
const roots = [];
/** The events that the source has made before the threads start, by key. @type {Map<string, BEvent>} */
const worldEvents = new Map();
/** What the search has met so far. @type {{events: EventText[], keys: string[], values: string[]}} */
const known = { events: [], keys: [], values: [] };
/** @type {Thread | null} */
let thread = null;
/** @type {Input[]} */
let inputs = [];
let cursor = 0;
let step = newStep([]);
/** Why the running thread is being put away. @type {any} */
let departure = null;
/** Given up when memory runs out, so that this can still be reported. @type {ArrayBuffer[]} */
const reserve = [new ArrayBuffer(1 << 20)];

/** @param {number[]} store For each key, its value counted from 1. */
function newStep(store) {
  /** @type {Map<string, string>} */
  const encoded = new Map();
  for (let key = 0; key < store.length; key++) if (store[key] > 0) encoded.set(known.keys[key], known.values[store[key] - 1]);
  return {
    store: encoded,
    entries: /** @type {Map<string, Entry>} */ (new Map()),
    readsAll: false,
    enqueued: /** @type {BEvent[]} */ ([]),
    log: /** @type {string[]} */ ([]),
    children: /** @type {Birth[]} */ ([]),
    forks: /** @type {number[]} */ ([]),
    changes: /** @type {Record<string, [string, number]>} */ (Object.create(null)),
    holds: /** @type {Record<string, true>} */ (Object.create(null)),
    stale: /** @type {Record<number, true>} */ ({}),
  };
}

function isReplaying() {
  return cursor < inputs.length;
}

/** @param {object} reason @returns {never} */
function leave(reason) {
  departure ??= reason;
  throw departure;
}

/** @param {string} reason @returns {never} */
function refuse(reason) {
  return leave({ refused: [reason, placeOf(new Error())] });
}

/** The innermost call that is not in the library. */
function userSite() {
  for (let at = frames.length - 1; at >= 0; at--) if (frames[at].site >= firstUserSite) return frames[at].site;
  return frames[0]?.site >= 0 ? frames[0].site : lastSite;
}

/** @param {unknown} error @returns {Place} */
function placeOf(error) {
  const lines = error instanceof Error ? [...ORIGINAL.matchAll.call(String(error.stack), /\bfile(\d+):(\d+)/g)] : [];
  return lines.length > 0 ? { file: Number(lines[0][1]), line: Number(lines[0][2]) } : { site: lastSite };
}

/** @param {Error} error */
function isExhaustion(error) {
  return error.name === "InternalError" || /call stack size|string too long|invalid string length/i.test(error.message);
}

/** How a thread ends that has thrown this. @param {any} error */
function failure(error) {
  if (departure) return departure;
  if (error === null || (error instanceof Error && isExhaustion(error))) {
    reserve.length = 0;
    return { exhausted: [/stack/.test(error?.message) ? "calls itself too deeply" : "takes too much memory", placeOf(error)] };
  }
  if (error instanceof FailedAssertion) return { violated: [error.message, { site: error.site }] };
  const text = error instanceof Error ? `${error.name}: ${error.message}` : `it throws ${sketch(error)}`;
  if (/is not initialized|is read-only/.test(text)) return { refused: [`Rhino would go on after this: ${text}`, placeOf(error)] };
  if (isProvengo && /not defined|not a function/.test(text)) {
    return { refused: [`${text}; it may be in a file for --load, or be a part of Provengo that playout lacks`, placeOf(error)] };
  }
  const help = /not defined/.test(text) && !isSettingUp ? " (--set gives a global that the host would set)" : "";
  return { failed: [text + help, placeOf(error)] };
}

/** @param {string} what */
function ownThread(what) {
  if (thread && !thread.isAside) return thread;
  throw new TypeError(`\`${what}\` is used outside a thread`);
}

/** @param {any[]} args */
function register(...args) {
  const [body, site] = [args[args.length - 1], userSite()];
  if (typeof body !== "function" || args.length > 3) throw new TypeError("`bp.registerBThread` takes a name and a function");
  const all = isSettingUp ? roots : step.children;
  const number = isSettingUp ? `-${roots.filter((it) => /^autoadded-\d+$/.test(it.name)).length + 1}` : "";
  all.push({ name: args.length > 1 ? String(args[0]) : `autoadded${number}`, site, data: args.length > 2 ? marked(args[1], LONG) : null, body });
}

function fork() {
  const own = ownThread("bp.fork");
  if (inputs[cursor]?.fork !== step.forks.length) return void step.forks.push(userSite());
  cursor++;
  step = { ...newStep([]), store: step.store };
  Object.assign(own, { name: `fork of ${own.name.replace(/^fork of /, "")}`, root: null });
  noteWorldReached(holdings(own));
  return 1;
}

/** @param {unknown} value @returns {Members} */
function membersOf(value) {
  /** @type {Members} */
  const members = { events: [], rest: [], whole: Array.isArray(value) ? new EventSet("anyOf", value) : asSet(value ?? NONE) };
  /** @param {EventSet} set */
  const add = (set) => {
    if (set instanceof BEvent) members.events.push(set);
    else if (set.kind === "anyOf") set.parts?.forEach(add);
    else if (set.kind !== "none") members.rest.push(set);
  };
  add(members.whole);
  return members;
}

/** @param {any} statement @param {boolean} isHot @param {unknown} priority @returns {BEvent} */
function sync(statement, isHot, priority) {
  const own = ownThread("bp.sync");
  if (typeof statement !== "object" || statement === null) throw new TypeError("`bp.sync` takes an object");
  /** @type {BEvent[]} */
  const requests = flat([statement.request ?? []]);
  for (const it of requests) if (!(it instanceof BEvent)) throw new TypeError(`${sketch(it)} is requested, but is no event`);
  if ([...frames].some((it) => it.site === BUILT_IN)) {
    refuse("BPjs cannot sync inside what a built-in such as `forEach` or `bind` calls; write a `for` loop or a function");
  }
  // Only the last statement of a replay is looked at. The others were when they were first met.
  const sets = isReplaying() ? [] : [statement.waitFor, statement.block, statement.interrupt].map(membersOf);
  const input = pause(() => ({ rests: restOf(own, requests, sets, isHot, priority) }), sets);
  const event = eventNumbered(input.event ?? input.interrupt ?? 0, requests);
  if (!world.has(event) && requests.some((it) => it === event)) cameBack.add(event);
  if (input.interrupt === undefined) return event;
  own.isAside = true;
  let end = { done: null };
  try {
    own.handler?.(event);
  } catch (error) {
    // BPjs looks for failed assertions only in threads.
    if (!(error instanceof FailedAssertion)) end = failure(error);
  }
  departure = null;
  pause(() => end, []);
  return event;
}

/** As Rhino compares events with `==`, it has to be the object that the source knows. @param {number} number @param {BEvent[]} own */
function eventNumbered(number, own) {
  const [name, shown, , compared] = known.events[number];
  const key = shown === null ? name : `${name}\n${compared ?? shown}`;
  /** @param {BEvent | undefined} event */
  const isIt = (event) => event?.name === name && eventKey(event) === key;
  return own.find(isIt) ?? [worldEvents.get(key)].find(isIt) ?? eventOf(known.events[number]);
}

/** @param {Thread} own */
function holdings(own) {
  const variables = [...frames].map((it) => it.variables?.().filter((_, at) => at % 2 === 1));
  return [own.data, own.scope, own.handler, variables];
}

/** @param {Thread} own @param {BEvent[]} requests @param {Members[]} sets @param {boolean} isHot @param {unknown} priority */
function restOf(own, requests, sets, isHot, priority) {
  for (const it of requests) {
    const first = worldEvents.get(eventKey(it));
    if (first !== it) noteIdentity(first, "isCopied");
  }
  const statement = {
    calls: [...frames].map((it) => it.site),
    is_hot: isHot,
    priority: typeof priority === "number" ? Math.trunc(Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, priority || 0))) : null,
    has_handler: own.handler !== null,
    requests: requests.map(eventText),
    sets: sets.map((it) => ({
      events: it.events.map(eventText),
      predicate: it.rest.length > 0 ? fingerprint(it.rest) : null,
    })),
    block_in_java: sets[1]?.rest.length > 0 && !isProvengo ? setKey(sets[1].whole) : null,
  };
  const owner = changed.size > 0 ? own.root : null;
  // A request's data may come back to this thread as the very object that it was.
  const state = fingerprint([owner, holdings(own), requests, sets.map((it) => it.rest)]);
  return { ...statement, key: JSON.stringify(statement) + state, site: userSite(), variables: variablesOf(own) };
}

/** Those that the thread will still read. @param {Thread} own */
function variablesOf(own) {
  const shown = new Map(own.data === null ? [] : [["data", sketch(own.data)]]);
  for (const { site, variables } of frames) {
    const all = site >= firstUserSite ? (variables?.() ?? []) : [];
    for (let at = 0; at < all.length; at += 2) {
      const [name, held] = [String(all[at]), all[at + 1]];
      const value = held instanceof Cell ? held.read() : held;
      const isConstant = globalCells.get(name) === held && !changed.has(held) && !changed.has(value);
      const isCode = typeof value === "function" || value instanceof Loop || /^(__|this$)/.test(name);
      if (!isConstant && !isCode) shown.set(name, sketch(value));
    }
  }
  return [...shown];
}

/** @param {unknown} value @returns {Map<unknown, Mark>} All that it reaches, but for the world. */
function ownThings(value) {
  const things = new Map();
  reach(value, NO_OWNER, (it, owner) => !things.has(it) && !world.has(it) && Boolean(things.set(it, { ...owner, readers: [] })));
  return things;
}

/** @param {object} end */
function reportOf(end) {
  const entries = [...step.entries];
  /** @param {Entry} entry */
  const isMutated = ({ fetched }) => fetched !== undefined && JSON.stringify(encodeWhole(fetched[0])) !== fetched[1];
  /** @param {unknown} value */
  const text = (value) => {
    if (value === undefined) return null;
    const [shown, key] = [show(value), dataKey(value)];
    return { shown, encoded: JSON.stringify(encodeWhole(value)), in_java: isKnown(key) ? key : null };
  };
  return {
    end,
    reads: step.readsAll ? null : entries.filter(([, it]) => it.fetched).map(([key]) => key),
    writes: entries.filter(([, it]) => it.isPut || isMutated(it)).map(([key, it]) => [key, text(it.value), isMutated(it)]),
    enqueued: step.enqueued.map(eventText),
    log: step.log,
    children: step.children.map(({ name, site }) => [name, site]),
    forks: step.forks,
    changes: Object.entries(step.changes),
    holds: Object.keys(step.holds),
    stale: Object.keys(step.stale).map(Number),
  };
}

/** Whether each event from some number on is in a set: true, false, or how its test fails. @param {Members} set @param {number} from */
function membership({ rest }, from) {
  const [own, before] = [/** @type {Thread} */ (thread), fingerprint(rest, false)];
  own.isAside = true;
  const answers = known.events.slice(from).map((_, at) => {
    try {
      const event = eventNumbered(from + at, []);
      return { answer: rest.some((it) => it.contains(event)) };
    } catch (error) {
      return { end: failure(error) };
    } finally {
      departure = null;
    }
  });
  own.isAside = false;
  if (fingerprint(rest, false) !== before) refuse("a predicate changes what it reads, so its answers depend on how often it is asked");
  return answers;
}

/** @param {() => object} report @returns {Command} */
function exchange(report) {
  let text;
  try {
    text = JSON.stringify(report());
  } catch (error) {
    const end = failure(error);
    step = newStep([]);
    text = JSON.stringify(reportOf(end));
  }
  departure = null;
  const command = ORIGINAL.parse(ask(text));
  for (const list of /** @type {const} */ (["events", "keys", "values"])) {
    for (const item of command[list] ?? []) known[list][known[list].length] = item;
  }
  // Another engine may have met these, so this one has yet to learn how BPjs tells them.
  for (const [name, shown, , key] of command.events ?? []) if (key !== null) ORIGINAL.set.call(shownData, `${name}\n${key}`, shown);
  return command;
}

/** Ends a step, and gives the input with which the thread goes on. @param {() => object} end @param {Members[]} sets */
function pause(end, sets) {
  const own = /** @type {Thread} */ (thread);
  const lent = step.children.map((it) => ownThings([it.data, it.body]));
  for (const things of lent) for (const [thing, mark] of things) own.lent.set(thing, mark);
  if (!isReplaying()) {
    let command = exchange(() => reportOf(end()));
    while (command.test) {
      const [set, from] = command.test;
      step.changes = Object.create(null);
      command = exchange(() => ({ ...reportOf({ answers: membership(sets[set], from) }) }));
    }
    if (!command.inputs || command.is_anew) leave({ command });
    [inputs, cursor] = [command.inputs, 0];
  }
  const input = inputs[cursor++];
  if (input.child !== undefined) {
    const [borrowed, others] = [lent[input.child], [ownThings(holdings(own)), ...lent]];
    for (const [thing, mark] of borrowed) {
      if (others.some((it) => it !== borrowed && it.has(thing)) || own.borrowed.get(thing)?.readers.length) mark.readers = [0];
    }
    leave({ child: step.children[input.child], borrowed });
  }
  step = newStep(input.store ?? []);
  return input;
}

/** Plays the inputs, and gives the command that has no more use for the thread. @param {Input[]} path @returns {Command} */
function play(path) {
  thread = null;
  for (const restore of changed.values()) restore();
  changed.clear();
  ownClasses.clear();
  [inputs, cursor, step] = [path, 1, newStep(path[0].store ?? [])];
  /** @type {[Birth, number | null, Map<unknown, Mark>]} */
  let [birth, root, borrowed] = [roots[path[0].root ?? 0], path[0].root ?? 0, new Map()];
  for (;;) {
    const { name, data, body } = birth;
    thread = { name, root, data, scope: {}, handler: null, isAside: false, lent: new Map(), borrowed };
    let end = { done: null };
    try {
      if (root === null) noteWorldReached([data, body]);
      body.call(body);
    } catch (error) {
      end = failure(error);
    }
    try {
      if (!departure?.command && !departure?.child) pause(() => ((departure = null), end), []);
    } catch (error) {
      if (!departure) throw error;
    }
    const next = departure;
    departure = null;
    if (next.command) return next.command;
    [birth, root, borrowed, step] = [next.child, null, next.borrowed, { ...newStep([]), store: step.store }];
  }
}

/** @param {unknown} value */
function noteWorldReached(value) {
  const seen = new Set();
  reach(value, NO_OWNER, (thing) => {
    const mark = world.get(thing);
    if (mark) step.holds[mark.key] = true;
    return !seen.has(thing) && Boolean(seen.add(thing));
  });
}

/** Notes which threads can reach each part of the world. */
function survey() {
  roots.forEach(({ data, body }, root) => {
    for (const start of [data, body]) {
      reach(start, NO_OWNER, (thing, { label }) => {
        const mark = world.get(thing) ?? addToWorld(thing, label);
        if (thing instanceof BEvent && !worldEvents.has(eventKey(thing))) worldEvents.set(eventKey(thing), thing);
        return mark.readers.length < 2 && !mark.readers.includes(root) && mark.readers.push(root) > 0;
      });
    }
  });
  // A thread that changes a global through `this` would go unseen.
  (world.get(globalThis) ?? addToWorld(globalThis, "this")).readers = [-1];
}

function main() {
  markWhatBuiltInsGive();
  imitateRhino();
  watchBuiltIns();
  let command = exchange(() => {
    for (const [name, value] of hostGlobals) /** @type {any} */ (globalThis)[name] = value;
    load();
    isSettingUp = false;
    survey();
    step.children = roots;
    for (const [key, value] of firstStore) step.entries.set(key, { value, isPut: true });
    return reportOf({ done: null });
  });
  while (command.inputs) command = play(command.inputs);
}

main();
