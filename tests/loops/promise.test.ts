import { describe, expect, test } from 'vitest';
import { givesPromise, promiseInstructions, promiseProblem } from '../../src/loops/promise.ts';

const TAG = '<promise>DONE</promise>';

describe('a promise is given', () => {
  test.each([
    TAG,
    `All tests pass.\n\n${TAG}\n`,
    `All tests pass.\r\n${TAG}\r\n`,
    `${TAG}\nThe parser is in src/parse.ts.`,
    `  ${TAG}  `,
    `Finished.\n\t${TAG}`,
    `Finished.\n**${TAG}**`,
    '<promise> DONE </promise>',
    `All tests pass. ${TAG}`,
    `All tests pass.${TAG}`,
    `All tests pass: ${TAG}`,
    `All done ${TAG}.`,
    `It did not build at first, and now it does! ${TAG}`,
    `\`\`\`sh\nnpm test\n\`\`\`\n${TAG}`,
    `\`\`\`npm test\`\`\` passes.\n${TAG}`,
  ])('by %j', (message) => expect(givesPromise(message, 'DONE')).toBe(true));

  test('for text that a regular expression would misread', () => {
    expect(givesPromise('<promise>a.*(b) $1</promise>', 'a.*(b) $1')).toBe(true);
    expect(givesPromise('<promise>abc</promise>', 'a.*')).toBe(false);
  });
});

describe('no promise is given', () => {
  test.each([
    '',
    'DONE',
    '<promise>done</promise>',
    '<PROMISE>DONE</PROMISE>',
    '<promise>NOT DONE</promise>',
    `I will print ${TAG} later.`,
    `When the tests pass I will print ${TAG}`,
    `Two tasks are open, so I can't say ${TAG}.`,
    `I’ll finish with: ${TAG}`,
    `The closing tag is ${TAG}`,
    `Done with the first. ${TAG}\nNow for the second.`,
    `${TAG} is what ends the loop`,
    `> ${TAG}`,
    `It wants:\n\n    ${TAG}`,
    `"${TAG}"`,
    `\`${TAG}\``,
    `The task says "finish. ${TAG}`,
    `It wants:\n\`\`\`\n${TAG}\n\`\`\`\nI am not there.`,
    `It wants:\n~~~~\n~~~\n${TAG}`,
    `It wants:\n\n    ${TAG}\n\nI am not there.`,
  ])('by %j', (message) => expect(givesPromise(message, 'DONE')).toBe(false));

  test('by an echo of the instructions', () => {
    expect(promiseInstructions('DONE')).toContain(TAG);
    expect(givesPromise(promiseInstructions('DONE'), 'DONE')).toBe(false);
  });
});

describe('with a prompt that shows the tag', () => {
  const prompt = `Fix the parser. At the end, answer:\n\n${TAG}\n\nKeep the API.`;

  test.each([
    prompt,
    `${prompt}\nworking`,
    `You said: Fix the parser. At the end, answer:\n${TAG}`,
    `${TAG}\nKeep the API.`,
  ])('the echo %j does not count', (message) => expect(givesPromise(message, 'DONE', prompt)).toBe(false));

  test.each([TAG, `Fixed.\n${TAG}`, `${prompt}\nFixed.\n${TAG}`])('the answer %j does', (message) =>
    expect(givesPromise(message, 'DONE', prompt)).toBe(true),
  );

  test('a one-line prompt that ends in the tag is no promise when echoed', () => {
    expect(givesPromise(`Fix it. ${TAG}`, 'DONE', `Fix it. ${TAG}`)).toBe(false);
    expect(givesPromise(`You said: Fix it. ${TAG}`, 'DONE', `Fix it. ${TAG}`)).toBe(false);
  });

  test('a code fence beside the tag is no sign of an echo', () => {
    expect(givesPromise(`~~~\nnpm test\n~~~\n${TAG}`, 'DONE', `End with:\n~~~\n${TAG}\n~~~`)).toBe(true);
  });
});

test('a promise that could never be given is named as such', () => {
  expect(['ALL GOOD', ' ', 'a\nb', TAG].map(promiseProblem)).toEqual([
    undefined,
    'must not be empty',
    'must be one line',
    'must be the text alone, without the <promise> tags',
  ]);
});
