import type { GateFinding } from './finding.ts';

export function hookRefusal(output: string): GateFinding {
  const message = `The project's pre-commit hook refused the code:\n${output}\n`;
  const remedy = 'Fix what it reports. It is never bypassed.';
  return { gate: 'checks', rule: 'commit-hook', message, remedy, certain: true };
}
