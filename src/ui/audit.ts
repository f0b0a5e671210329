import type { GateFinding } from '../gates/finding.ts';
import type { GateReport } from '../phases/audit/gate.ts';
import type { VerifyReport } from '../phases/audit/verify.ts';
import { atPlace, oneLine, plural } from '../system/text.ts';

const CHECKED = {
  'red-green': 'red on the parent, green on the commit',
  'exit-code-only': 'the suite fails on the parent and passes on the commit, with no result per test',
  'cannot-start-on-parent': 'green on the commit; the tests cannot start on the parent',
  scenario: 'a scenario, checked on the commit alone',
  guard: 'a guard, checked on the commit alone',
  probe: "a reviewer's probe, checked on the commit alone",
  'in-source': 'inside a source file, checked on the commit alone',
};

export function describeGate(
  { base, files, blocking, doubts, waived, tests, notes }: GateReport,
  isStaged: boolean,
): string {
  const against = `against ${base.slice(0, 7)}`;
  if (files + blocking.length === 0)
    return isStaged
      ? `Nothing is staged ${against}. Stage the change with \`git add\`, or leave out --staged.`
      : `No change ${against}. To judge commits, name where they begin with --base.`;
  const counts = [
    `${plural(files, 'file')} ${against}`,
    tests ? `tests: ${tests}` : 'no tests run',
    ...Object.entries({ blocking, 'to review': doubts, waived }).flatMap(([name, { length }]) =>
      length > 0 ? `${length} ${name}` : [],
    ),
  ];
  return [
    ...blocking.map((finding) => describeAs('error', finding)),
    ...doubts.map((finding) => describeAs('review', finding)),
    ...waived.map((finding) => describeAs('waived', { ...finding, remedy: '' })),
    ...notes.map((note) => `note: ${note}`),
    `${blocking.length > 0 ? 'Refused' : 'Passed'}: ${counts.join('; ')}.`,
  ].join('\n');
}

/** GitHub's workflow commands, which put each finding on its line of a pull request. */
export function annotateGate({ blocking, doubts, waived }: GateReport): string[] {
  const encode = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);
  return Object.entries({ error: blocking, warning: doubts, notice: waived }).flatMap(([level, findings]) =>
    findings.map(({ gate, rule, file, line, message, remedy }) => {
      const properties = Object.entries({ file, line, title: `${gate}/${rule}` })
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => `${key}=${encode(String(value), /[%\r\n:,]/g)}`);
      const text = `${message.trim()}\n${level === 'notice' ? 'Waived by the configuration.' : remedy}`;
      return `::${level} ${properties.join(',')}::${encode(text, /[%\r\n]/g)}`;
    }),
  );
}

export function describeVerify({ commits, others }: VerifyReport): string {
  const blocks = commits.flatMap(({ id, subject, command, tests, findings, waived, notes }) => {
    const alone = command
      ? 'it names no test, as a chore or a repair may: checked on the commit alone'
      : 'no test command: only its source was checked';
    const proved =
      tests.length > 0 ? tests.map(({ test, kind, limit }) => `${oneLine(test)}: ${CHECKED[limit ?? kind]}`) : [alone];
    const details = [
      ...(findings.length > 0 ? findings.map((finding) => describeAs('error', finding)) : proved),
      ...waived.map((finding) => describeAs('waived', { ...finding, remedy: '' })),
      ...notes.map((note) => `note: ${note}`),
    ];
    const head = `${findings.length > 0 ? 'FAIL' : 'ok  '} ${id.slice(0, 7)} ${oneLine(subject)}`;
    return [head, ...details.map((text) => text.replace(/^/gm, '     '))];
  });
  const failed = commits.filter(({ findings }) => findings.length > 0).length;
  const rest = others.length > 0 ? ` Not checked, for lack of evidence: ${plural(others.length, 'other commit')}.` : '';
  const total = plural(commits.length, 'commit');
  return [
    ...blocks,
    `${failed > 0 ? `The evidence does not hold for ${failed} of ${total}` : `Verified ${total}`}.${rest}`,
  ].join('\n');
}

/**
 * Formats a finding as compilers do, so that editors can jump to it. Quoted output is prefixed, so that CI takes none
 * of it for a workflow command.
 */
function describeAs(level: string, { gate, rule, file, line, message, remedy }: GateFinding): string {
  const [first, ...output] = message.trim().split('\n');
  return [
    atPlace({ file: file && oneLine(file), line }, `${level}: ${first} [${gate}/${rule}]`),
    ...output.map((text) => `  | ${text}`),
    remedy && `  ${remedy}`,
  ]
    .filter(Boolean)
    .join('\n');
}
