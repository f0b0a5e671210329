import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FOLD, writeParts } from '../../../src/agents/adapters/prompt-parts.ts';
import { folder } from '../../support/repository.ts';

const MAX_BYTES = 8000;

function partsOf(prompt) {
  const { paths } = writeParts(join(folder({ 'prompt.md': prompt }), 'prompt.md'), MAX_BYTES);
  return paths.map((path) => readFileSync(path, 'utf8').replace(/\n\[End of part .*\]\n$/, ''));
}

describe('writeParts', () => {
  it('leaves a short prompt as it is', () => {
    expect(partsOf('Do it.\n')).toEqual([]);
  });

  it('copies a prompt that would be taken for a binary file', () => {
    expect(partsOf('a\0b')).toEqual(['a␀b']);
  });

  it('makes parts that each pass in one read and together are the prompt', () => {
    const run = fc.tuple(
      fc.constantFrom('a', '\n', '😀', '語', FOLD, `${FOLD}\n`),
      fc.constantFrom(1, 2, 950, 1899, 1900, 4000),
    );
    const property = fc.property(fc.array(run, { maxLength: 6 }), (runs) => {
      const prompt = `${runs.map(([text, times]) => text.repeat(times)).join('')}${'b'.repeat(2000)}`;
      const parts = partsOf(prompt);
      for (const part of parts) {
        const lines = part.split('\n');
        expect(Buffer.byteLength(part)).toBeLessThan(MAX_BYTES);
        expect(Math.max(lines.length, ...lines.map((line) => line.length))).toBeLessThan(2000);
      }
      expect(parts.join('\n').replaceAll(`${FOLD}\n`, '') === prompt).toBe(true);
    });
    fc.assert(property, { seed: 3, numRuns: 60 });
  });
});
