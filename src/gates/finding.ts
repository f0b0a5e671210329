import { groupBy } from '../system/collections.ts';
import { atPlace, listed } from '../system/text.ts';
import type { GateName, RuleOf } from './rules.ts';

const MAX_FINDINGS_PER_RULE = 8;

/** A finding of one of these gates, under a rule of that same gate. */
export type GateFinding<Gates extends GateName = GateName> = { [Gate in Gates]: FindingOf<Gate> }[Gates];

interface FindingOf<Gate extends GateName> {
  gate: Gate;
  rule: RuleOf<Gate>;
  file?: string;
  line?: number;
  /** What is wrong, as a sentence. */
  message: string;
  /** How to fix it, as a sentence. */
  remedy: string;
  /** A certain finding blocks. Any other goes to the reviewer. */
  certain: boolean;
}

export function describeFinding({ gate, rule, file, line, message, remedy }: GateFinding): string {
  return atPlace({ file, line }, `${message} ${remedy} [${gate}/${rule}]`);
}

/** Keeps the first few findings of each rule, and summarises the rest in one finding. */
export function limitPerRule(findings: GateFinding[]): GateFinding[] {
  return [...groupBy(findings, ({ rule, certain }) => `${rule} ${certain}`).values()].flatMap((alike) => {
    const rest = alike.slice(MAX_FINDINGS_PER_RULE);
    if (rest.length < 2 || !rest[0]) return alike;
    const { file, line, ...template } = rest[0];
    const files = [...new Set(rest.flatMap(({ file }) => file ?? []))];
    const message = `There are ${rest.length} more findings like these${files.length > 0 ? `, in ${listed(files)}` : ''}.`;
    return [...alike.slice(0, MAX_FINDINGS_PER_RULE), { ...template, message }];
  });
}
