import { parseTestLabel } from '../../src/gates/results/test-names.ts';

const result = (status) => (label, message) => ({ ...parseTestLabel(label), status, message });
export const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map(result);

export const declared = (label, more = {}) => ({
  ...parseTestLabel(label),
  line: 3,
  endLine: 5,
  fingerprint: label,
  ...more,
});

/** A complete run of a known runner, whose exit code agrees with its tests. */
export function ran(tests, more = {}) {
  const fails = tests.some(({ status }) => status === 'failed') || more.loadFailures?.length > 0;
  const base = { command: { run: 'npm test' }, runners: ['vitest'], timedOut: false, partial: false, loadFailures: [] };
  return { ...base, exitCode: Number(fails), tests, output: '', durationMs: 1000, ...more };
}

export const unknown = (exitCode, output = '', more = {}) => ran([], { runners: [], exitCode, output, ...more });

export const rulesOf = ({ findings }) => findings.map(({ rule, certain }) => (certain ? rule : `${rule}?`));
