import type { GateFinding } from './finding.ts';
import { applyWaivers, type Waiver } from './waivers.ts';

export interface SortedFindings {
  blocking: GateFinding[];
  /** Not certain: for a reviewer to look at. */
  doubts: GateFinding[];
  waived: GateFinding[];
}

export function sortFindings(findings: readonly GateFinding[], waivers: readonly Waiver[]): SortedFindings {
  const { remaining, waived } = applyWaivers(findings, waivers);
  return {
    blocking: remaining.filter(({ certain }) => certain),
    doubts: remaining.filter(({ certain }) => !certain),
    waived,
  };
}
