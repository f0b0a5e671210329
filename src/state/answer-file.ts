import { oneLine } from '../system/text.ts';
import type { Question } from './record.ts';
import type { RunKind } from './store.ts';

const INTRODUCTION = `# Questions

Write each answer after its "Answer:", as the number of a suggestion or in your own words.
Then run \`angry-ralph resume\`.
`;

/** Each kind of run has its own file, so that a fix does not overwrite the answers that a pipeline waits for. */
export function answerFileOf(kind: RunKind): string {
  return kind === 'pipeline' ? '.planning/questions.md' : `.planning/questions-${kind}.md`;
}

export function renderAnswerFile(questions: readonly Question[]): string {
  const blocks = questions.map(({ id, text, detail, options, assumption }) =>
    [
      `## Question ${id}`,
      quote(detail ? `${text}\n\n${detail}` : text),
      options.map((option, index) => `${index + 1}. ${oneLine(option)}`).join('\n'),
      assumption ? `With --auto: ${oneLine(assumption)}` : '',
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

/** Turns a number or a few words into the option that they name. Returns undefined if the answer is not usable. */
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

// Quoting keeps a model's text from being read back as a heading or an answer.
function quote(text: string): string {
  return text.replace(/^/gm, '> ');
}
