import { posix } from 'node:path';
import { findTooDeep, type Part, readBlocks, splitAtHeadings } from '../../../plan/outline.ts';
import { digestOf } from '../../../reviewers/merge.ts';
import type { TestFile } from '../../../reviewers/try-test-file.ts';
import { UsageError } from '../../../system/errors.ts';
import { fenced, fillDocument } from '../../../system/markdown.ts';
import { oneLine } from '../../../system/text.ts';
import { describeStatus, type Hypothesis, nextNumber } from './hypothesis.ts';
import { DIAGNOSIS_FOLDER, type Diagnosis } from './state.ts';

const HYPOTHESES_FILE = `${DIAGNOSIS_FOLDER}/hypotheses.md`;

const NUMBERED = /^(H\d+)\b[\s:.)-]*/i;
const TEST_HEADING = /^test\b[\s:]*/i;
const STATUS_LINE = /^Status: .*\n?/gm;

export function hypothesesFileOf({ session }: Pick<Diagnosis, 'session'>): string {
  return session.documents.placeOf(HYPOTHESES_FILE);
}

export function renderHypotheses(hypotheses: readonly Hypothesis[]): string {
  const parts = hypotheses.flatMap((hypothesis) => [
    `## ${hypothesis.id}: ${hypothesis.title}`,
    `Status: ${describeStatus(hypothesis)}.`,
    hypothesis.notes,
    ...hypothesis.tests.map(
      ({ path, content }) => `### Test: ${oneLine(path)}\n\n${fenced(content, posix.extname(path).replace(/\W/g, ''))}`,
    ),
  ]);
  return fillDocument('hypotheses', { hypotheses: parts.filter(Boolean).join('\n\n') });
}

/** Parses the list as the user edited it. A verdict is kept only if its tests are unchanged. */
export function parseHypotheses(text: string, known: readonly Hypothesis[], file = HYPOTHESES_FILE): Hypothesis[] {
  const tooDeep = findTooDeep(text);
  if (tooDeep) throw fault(file, `line ${tooDeep.line}: ${tooDeep.reason}`);
  const isCause = (title: string, depth: number) => depth === 2 || NUMBERED.test(title);
  const [preamble, ...parts] = splitAtHeadings(
    readBlocks(text),
    (title, depth) => isCause(title, depth) && !/^test\s*:/i.test(title),
  );
  if (parts.length === 0)
    throw fault(file, 'it lists no cause. Each begins with a heading such as "## The cache is stale"');
  const stray = preamble?.blocks.find(({ code }) => code);
  if (stray) throw fault(file, `line ${stray.line}: this test belongs to no cause. Put a "## " heading above it`);
  const hypotheses: Hypothesis[] = [];
  for (const part of parts) {
    const [about, ...testParts] = splitAtHeadings(part.blocks, (title) => TEST_HEADING.test(title));
    const notes = (about?.blocks ?? [])
      .map(({ raw }) => raw)
      .join('')
      .replace(STATUS_LINE, '')
      .trim();
    const tests = testParts.map((test) => readTest(test, file));
    const id = NUMBERED.exec(part.title)?.[1]?.toUpperCase();
    const before = hypotheses.some((other) => other.id === id) ? undefined : known.find((other) => other.id === id);
    const isRetested = !before || fingerprintOf(before.tests) !== fingerprintOf(tests);
    hypotheses.push({
      ...(isRetested ? { tests } : before),
      id: before?.id ?? `H${nextNumber([...known, ...hypotheses])}`,
      title: part.title.replace(NUMBERED, '') || 'Untitled',
      sources: before?.sources ?? [],
      hadOneReviewer: before?.hadOneReviewer,
      notes,
    });
  }
  return hypotheses;
}

function readTest({ title, line, blocks }: Part, file: string): TestFile {
  const path = title.replace(TEST_HEADING, '').replace(/^`|`$/g, '').trim();
  const code = blocks.find((block) => block.code)?.code;
  if (!path) throw fault(file, `line ${line}: the test has no path. Write "### Test: path/of/a/new/test/file"`);
  if (!code) throw fault(file, `line ${line}: the test ${path} has no code. Put it below, between \`\`\` lines`);
  return { path, content: `${code.text}\n` };
}

function fingerprintOf(tests: readonly TestFile[]): string {
  return tests.map((test) => `${test.path} ${digestOf(test)}`).join('\n');
}

function fault(file: string, problem: string): UsageError {
  return new UsageError(
    `${file}: ${problem}.`,
    'Correct it, or delete the file to get the last good list back. Then run `angry-ralph resume`.',
  );
}
