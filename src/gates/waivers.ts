import picomatch from 'picomatch';
import { didYouMean, suggest } from '../system/suggest.ts';
import type { GateFinding } from './finding.ts';
import { FORMER_RULES, RULES } from './rules.ts';

export interface Waiver {
  /** `gate` or `gate/rule`. */
  rule: string;
  /** Globs from the repository's root. A folder covers what is in it. */
  paths: string[];
  reason?: string;
}

/** Suggests a correction for a name that matches no gate or rule. Returns undefined for a valid name. */
export function remedyForUnknownRule(name: string): string | undefined {
  const gates = Object.keys(RULES);
  const rules = Object.entries(RULES).flatMap(([gate, own]) => own.map((rule) => `${gate}/${rule}`));
  if ([...gates, ...rules, ...FORMER_RULES].includes(name)) return undefined;
  const [first = '', last = first] = name.split('/');
  const gate = name.includes('/') ? suggest(first, gates) : undefined;
  const gateRules = rules.filter((rule) => rule.startsWith(`${gate}/`));
  const sameName = rules.filter((rule) => rule.endsWith(`/${last}`));
  return didYouMean(name, [sameName, gateRules].find(({ length }) => length > 0) ?? gates);
}

export function applyWaivers(
  findings: readonly GateFinding[],
  waivers: readonly Waiver[],
): { remaining: GateFinding[]; waived: GateFinding[] } {
  const covers = waivers.map(compile);
  const isWaived = (finding: GateFinding) => covers.some((cover) => cover(finding));
  return { remaining: findings.filter((finding) => !isWaived(finding)), waived: findings.filter(isWaived) };
}

function compile({ rule, paths }: Waiver): (finding: GateFinding) => boolean {
  const included = pathMatcher(paths.filter((path) => !path.startsWith('!')));
  const excluded = pathMatcher(paths.filter((path) => path.startsWith('!')).map((path) => path.slice(1)));
  return (finding) => {
    if (rule !== finding.gate && rule !== `${finding.gate}/${finding.rule}`) return false;
    if (finding.file === undefined) return paths.includes('**');
    const path = finding.file.replace(/\/$/, '');
    return included(path) && !excluded(path);
  };
}

export function pathMatcher(paths: string[]): (path: string) => boolean {
  const roots = paths.filter((path) => path !== '').map((path) => path.replace(/^\.(\/|$)|^\/|\/$/g, '') || '**');
  const globs = roots.flatMap((root) => [root, `${root}/**`]);
  const matchesGlob = picomatch(globs, { dot: true });
  // A folder such as `app/(shop)/[id]` is meant as it is written, not as a glob.
  return (path) => matchesGlob(path) || roots.some((root) => `${path}/`.startsWith(`${root}/`));
}
