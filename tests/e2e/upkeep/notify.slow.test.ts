import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { notify } from '../../../src/cli/running/notify.ts';
import { expectExit, feature, project, until } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';

const KEEP = 'cat >> "$XDG_CONFIG_HOME/told"; printf %s "$ANGRY_RALPH_MESSAGE" > "$XDG_CONFIG_HOME/message"';

function told({ stage }) {
  const lines = readFileSync(join(stage, 'told'), { encoding: 'utf8', flag: 'a+' }).split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

describe('notify', () => {
  it("tells of a pause, a need for a person and the end, and keeps an agent's words away from the shell", async () => {
    const reason = 'Which "database"? $(touch ran) `touch ran`';
    const blocked = { reply: { status: 'blocked', summary: reason } };
    const demo = project({ script: { 'green:double': [blocked, feature('double').green] } });
    expectExit(await demo.run('--notify', KEEP, '--max-calls', '1'), 4);
    expectExit(await demo.cli('resume', '--max-calls', 'none'), 3);
    expect(readFileSync(join(demo.stage, 'message'), 'utf8')).toContain(reason);
    expectExit(await demo.cli('resume'), 0);
    expect(told(demo)).toMatchObject([
      { state: 'paused', exit_code: 4, kind: 'pipeline', root: demo.root },
      { state: 'waiting', exit_code: 3 },
      { state: 'complete', exit_code: 0 },
    ]);
    expect(demo.has('ran')).toBe(false);
  });

  it('tells of a long wait for a usage limit while it lasts, and of a cancel', async () => {
    const limit = { stderr: "You've hit your usage limit. Try again in 2 hours 9 minutes.", exit: 1 };
    const demo = project({ script: { decompose: limit }, config: { notify: KEEP } });
    const run = demo.run();
    await until(() => told(demo).length > 0);
    expectExit(await demo.cli('cancel'), 0);
    expectExit(await run, 143);
    expect(told(demo).map(({ state }) => state)).toEqual(['limited', 'interrupted']);
  });

  it('never fails the run', async () => {
    const { stderr } = expectExit(await project().run('--notify', 'echo no display >&2; exit 9'), 0);
    expect(stderr).toContain('warning: The notify command exited with code 9. no display');
  });

  it('ends a command that hangs', async () => {
    const news = { state: 'interrupted', message: '', run: 'r', kind: 'pipeline', root: folder() };
    expect(await notify('sleep 600', news, AbortSignal.abort())).toBe('The notify command was stopped after 3s.');
  });
});
