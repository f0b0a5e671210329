import { atPlace } from '../system/text.ts';
import type { GateName, RuleOf } from './rules.ts';

/** A finding of one of these gates, under a rule of that same gate. */
export type GateFinding<Gates extends GateName = GateName> = { [Gate in Gates]: FindingOf<Gate> }[Gates];

interface FindingOf<Gate extends GateName> {
  gate: Gate;
  rule: RuleOf<Gate>;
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
