import type { Secret } from '../../system/secrets.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { lineFinder } from '../source/lines.ts';

/** Refuses a secret that was copied out of an ignored file. A finding names it, and never quotes it. */
export function judgeIgnoredValues(files: ChangedFile[], secrets: readonly Secret[]): GateFinding[] {
  return files.flatMap(({ path, after = '' }) =>
    secrets
      .filter(({ value }) => after.includes(value))
      .map(({ name, value, file }) => ({
        gate: 'secrets',
        rule: 'ignored-value',
        file: path,
        line: lineFinder(after)(after.indexOf(value)),
        message: `This is the value of ${name} in ${file}, which git ignores.`,
        remedy: 'Read it from the environment or from that file. In an example or a test, use a placeholder.',
        certain: true,
      })),
  );
}
