import type { Question } from './record.ts';
import type { RunKind } from './store.ts';

const INTRODUCTION = `# Questions

Write each answer after its "Answer:", as the number of a suggestion or in your own words.
Then run \`angry-ralph resume\`.
`;

/** One for each kind of run, so that a fix does not overwrite the answers that a pipeline waits for. */
export function answerFileOf(kind: RunKind): string {
  return kind === 'pipeline' ? '.planning/questions.md' : `.planning/questions-${kind}.md`;
}

export function renderAnswerFile(questions: readonly Question[]): string {
  const blocks = questions.map(({ id, text, detail, options, assumption }) =>
    [
      `## Question ${id}`,
      quote(detail ? `${text}\n\n${detail}` : text),
      options.map((option, index) => `${index + 1}. ${flatten(option)}`).join('\n'),
      assumption ? `With --auto: ${flatten(assumption)}` : '',
      'Answer: ',
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
  return `${INTRODUCTION}\n${blocks.join('\n\n')}\n`;
}

/** The answers that were filled in, by question id. */
export function parseAnswerFile(text: string): Record<string, string> {
  const [, ...parts] = text.split(/^#+\s*Question\s(\S+)[^\S\n]*$/m);
  const answers: Record<string, string> = {};
  for (let index = 0; index < parts.length; index += 2) {
    const [, ...given] = (parts[index + 1] ?? '').split(/^[\p{Zs}\t*_]*answer[\p{Zs}\t*_]*[:：][*_]*/imu);
    const answer = given.join('').trim();
    if (answer) answers[parts[index] ?? ''] = answer;
  }
  return answers;
}

/** What an answer means: a number stands for its suggestion. Undefined where a choice was not made. */
export function resolveAnswer({ options, isChoice }: Question, answer: string): string | undefined {
  const text = answer.trim();
  const isOption = options.includes(text);
  const digits = text.normalize('NFKC');
  const numbered = /^\d+[.)]?$/.test(digits) && !isOption ? options[Number.parseInt(digits, 10) - 1] : undefined;
  if (!isChoice) return numbered ?? (text || undefined);
  const words = (value: string) =>
    value
      .toLowerCase()
      .replace(/^\d+[.)]\s*/, '')
      .replace(/[^\p{L}\d]+/gu, ' ')
      .trim();
  const matching = options.filter((option) => words(text) !== '' && ` ${words(option)} `.includes(` ${words(text)} `));
  return numbered ?? (matching.length === 1 ? matching[0] : undefined);
}

// Quoted, nothing that a model wrote can pass for a heading or an answer.
function quote(text: string): string {
  return text.replace(/^/gm, '> ');
}

function flatten(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
