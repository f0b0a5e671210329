import { expect, it } from 'vitest';
import { parseAnswerFile, resolveAnswer } from '../../src/state/answer-file.ts';

it.each(['## Question q1\n\nAnswer：２\n', '##\u00a0Question\u00a0q1\u00a0\n\nAnswer\u00a0:\u00a02\n'])(
  'takes the answer in %j',
  (text) => expect(resolveAnswer({ options: ['a', 'b'], isChoice: true }, parseAnswerFile(text).q1)).toBe('b'),
);
