import { cpSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { angryRalph, BIN, expectExit } from '../../support/product.ts';
import { RECOVERY } from '../safety/crash/places.mjs';
import { finished, PLAN, twentyfold } from './support.ts';

const TRIPWIRE = resolve('tests/e2e/safety/crash/tripwire.mjs');
const STRIDE = Number(process.env.AMENDMENT_CRASH_STRIDE ?? 11);

async function changed() {
  const { spec, script } = twentyfold(2);
  const demo = await finished(2, { script });
  demo.write({ 'spec.md': spec });
  return demo;
}

function outcomeOf(demo, { stdout }) {
  return {
    commits: demo.git('log', '--format=%T %s'),
    calls: [...new Set(demo.calls().map(({ step, name, attempt }) => `${step} ${name} ${attempt}`))],
    documents: [PLAN, '.planning/angry-ralph-spec.md'].map(demo.read),
    amendments: /## Amendments[^#]*/.exec(stdout)[0],
  };
}

it('an amendment ends the same when it is killed, at a sample of its writes', async () => {
  const unbroken = await changed();
  const expected = outcomeOf(unbroken, expectExit(await unbroken.run(), 0));
  const demo = await changed();
  const saved = [demo.root, demo.stage].map((folder) => [folder, `${folder}-before`]);
  for (const [folder, copy] of saved) cpSync(folder, copy, { recursive: true });

  let kills = 0;
  for (let effects = 10, isOver = false; !isOver; effects += STRIDE, kills++) {
    for (const [folder, copy] of saved) {
      rmSync(folder, { recursive: true, maxRetries: 5 });
      cpSync(copy, folder, { recursive: true });
    }
    const env = { ...demo.env, TRIPWIRE: JSON.stringify({ bin: BIN, traps: [{ place: RECOVERY, effects }] }) };
    const killed = await angryRalph(demo.root, ['spec.md', '--auto'], { env, bin: TRIPWIRE });
    expect(killed.signal).toBe('SIGKILL');
    isOver = killed.stderr.includes('Amended:');
    const outcome = outcomeOf(demo, expectExit(await demo.cli('resume'), 0));
    expect({ effects, ...outcome }).toEqual({ effects, ...expected });
  }
  expect(kills).toBeGreaterThan(5);
});
