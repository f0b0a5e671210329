import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { pause } from '../../src/system/clock.ts';
import { withDeadline } from '../../src/system/deadline.ts';

test('a deadline fires after a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const work = withDeadline(300, new AbortController().signal, async (signal) => {
    await setTimeout(1);
    collectGarbage();
    await pause(10_000, signal);
  });
  await expect(work).rejects.toThrow('Timed out');
});
