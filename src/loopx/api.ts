// The library's public face. The build ships this file as its type declarations, so it imports nothing.

/** What a script says when it ends. */
export interface Output {
  /** Printed by the command line, and the next script's stdin after a `goto`. */
  result?: string;
  /** The next script. Without it the loop starts over at the first. */
  goto?: string;
  /** Ends the loop, whatever `goto` says. */
  stop?: boolean;
}

export interface RunOptions {
  /** The most script runs, `goto` hops included. 0 only validates. No limit by default. */
  maxIterations?: number;
  /** A file of `KEY=VALUE` lines, relative to `cwd`. It beats the global store and the inherited environment. */
  envFile?: string;
  /** The folder that holds `.loopx/`, and in which the scripts run. */
  cwd?: string;
  /** Ends the running script. The loop then throws the signal's reason. */
  signal?: AbortSignal;
}

/** Loops from the script `name`, or `default`, and yields each script's output. Leaving it ends the running script. */
export declare function run(name?: string, options?: RunOptions): AsyncGenerator<Output, void, undefined>;

/** Runs the loop to its end, and returns every output. */
export declare function runPromise(name?: string, options?: RunOptions): Promise<Output[]>;

/** In a script: writes its output, however large, and exits. A string is the `result`. */
export declare function output(value: Output | string): never;

/** In a script: the `result` of the script that named this one in its `goto`. Otherwise empty. */
export declare function input(): Promise<string>;
