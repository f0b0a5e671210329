import type { GateFinding } from '../finding.ts';
import type { DeclaredTest } from '../source/declared-test.ts';

const CONFLICT_MARKER = /^(<{7}|>{7}) [0-9a-f]{40}/;

export function judgeConflictMarkers(file: string, content = ''): GateFinding[] {
  const line = content.split('\n').findIndex((text) => CONFLICT_MARKER.test(text)) + 1;
  if (line === 0) return [];
  const remedy = 'Resolve the conflict, keeping what both sides meant.';
  return [
    { gate: 'green', rule: 'conflict', file, line, message: 'A conflict marker is left.', remedy, certain: true },
  ];
}

/** A test that had landed, and that the resolution of a conflict dropped. */
export function lostInMerge({ file, name }: DeclaredTest): GateFinding {
  const message = `The test "${name}" had landed, and is gone.`;
  const remedy = "Keep both sides' tests under their names.";
  return { gate: 'green', rule: 'test-lost', file, message, remedy, certain: true };
}
