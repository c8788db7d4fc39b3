// What `runner.rs` gives the scripts, which it joins into the body of one function.

/** Hands in a report, and waits for the next command. Both are JSON. */
declare function ask(report: string): string;
/** Runs the program's files. */
declare function load(): void;
/** Whether the engine holds the number as a float. */
declare function isFloat(value: number): boolean;
declare const hostGlobals: [string, unknown][];
/** The globals that Rhino may take from Java. */
declare const javaNames: string[];
/** The sites before it are in `provengo.js`. */
declare const firstUserSite: number;
declare const isProvengo: boolean;

// What `provengo.js` finds, which runs as a part of the program.

declare const bp: any;
/** An object of the running thread's own. */
declare function __scope(): any;
declare function __toldByName<T extends object>(data: T): T;
