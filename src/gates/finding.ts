import { atPlace } from '../system/text.ts';

export const GATES = ['red', 'frozen', 'green', 'stubs', 'tampering', 'hollow', 'secrets', 'bulk', 'checks'] as const;
export type GateName = (typeof GATES)[number];

export interface GateFinding {
  gate: GateName;
  /** Kebab-case and stable: users waive by `gate` or `gate/rule`. */
  rule: string;
  file?: string;
  line?: number;
  /** What is wrong, as a sentence. */
  message: string;
  /** The way out, as a sentence. */
  remedy: string;
  /** A certain finding blocks. Any other goes to the reviewer. */
  certain: boolean;
}

export function describeFinding({ gate, rule, file, line, message, remedy }: GateFinding): string {
  return atPlace({ file, line }, `${message} ${remedy} [${gate}/${rule}]`);
}
