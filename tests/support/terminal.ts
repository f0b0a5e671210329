import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { shellQuote } from '../../src/system/text.ts';
import { angryRalph, BIN, until } from './product.ts';
import { folder } from './repository.ts';

export const hasTmux = spawnSync('tmux', ['-V']).status === 0;

/** Runs the built CLI in a terminal of its own. When it ends, the screen shows `exit N` and the terminal's modes. */
export function terminal({ root, env }, args, { variables = {}, rows = 40 } = {}) {
  const socket = join(folder({}, 't'), 's');
  const tmux = (...words) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...words], {
      encoding: 'utf8',
      env: { ...process.env, ...env, ...variables },
    });
  const command = [process.execPath, BIN, ...args].map(shellQuote).join(' ');
  const script = `trap : INT; ${command}; code=$?; stty -a | grep -oE -e '-?(icanon|echo) ' | xargs; echo "exit $code"; sleep 600`;
  tmux('new-session', '-d', '-x', '110', '-y', String(rows), '-c', root, '/bin/sh', '-c', script);
  onTestFinished(async () => {
    await angryRalph(root, ['cancel'], { env });
    tmux('kill-server');
  });

  const screen = (...flags) => tmux('capture-pane', '-p', '-J', '-S', '-', ...flags);
  return {
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    isCursorVisible: () => tmux('display-message', '-p', '#{cursor_flag}').trim() === '1',
    /** Gives the screen, once it matches. */
    sees: (pattern) =>
      until(() => [screen()].find((text) => text.match(pattern))).catch(() => {
        throw new Error(`Never saw ${pattern} in:\n${screen()}`);
      }),
  };
}
