export const EXIT = { done: 0, rejected: 1, usage: 2, waiting: 3, paused: 4 } as const;

/** An expected end of a command. `message` says what happened and `remedy` what to do about it. */
export class Stop extends Error {
  constructor(
    readonly exitCode: number,
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

/** The work was tried and not accepted. */
export class Rejected extends Stop {
  constructor(message: string, remedy: string) {
    super(EXIT.rejected, message, remedy);
  }
}

/** Nothing was tried: bad usage, input, configuration or environment. */
export class UsageError extends Stop {
  constructor(message: string, remedy: string) {
    super(EXIT.usage, message, remedy);
  }
}

/** The run cannot continue until the user acts. */
export class NeedsPerson extends Stop {
  constructor(message: string, remedy: string) {
    super(EXIT.waiting, message, remedy);
  }
}

/** A budget or a usage limit has been reached. */
export class Paused extends Stop {
  constructor(message: string, remedy: string) {
    super(EXIT.paused, message, remedy);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

const REMEDY_BY_CODE: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space',
  EDQUOT: 'The disk quota is used up. Free some space',
  EFBIG: 'A file size limit was reached. Raise it',
  EACCES: 'Give yourself access to that path',
  EPERM: 'Give yourself access to that path',
  EROFS: 'That path is read-only, as inside a sandbox. Run outside it',
  EMFILE: 'Too many files are open. Raise the limit (ulimit -n)',
};

/** Converts any error into one with an exit code, a message and a remedy. */
export function asStop(error: unknown): Stop {
  if (error instanceof Stop) return error;
  const remedy = REMEDY_BY_CODE[codeOf(error) ?? ''];
  if (remedy)
    return new UsageError(messageOf(error), `${remedy}, then run the command again. The last good state is kept.`);
  const detail = process.env.ANGRY_RALPH_DEBUG && error instanceof Error ? error.stack : messageOf(error);
  return new Rejected(
    `Unexpected error: ${detail}`,
    'This is a bug in angry-ralph, and the last good state is kept. Run again with ANGRY_RALPH_DEBUG=1 and report what it prints.',
  );
}
