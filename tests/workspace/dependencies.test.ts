import { existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { copySource } from '../../src/workspace/sources.ts';
import { folder, repository, writeFiles } from '../support/repository.ts';

const TRACKED = { '.gitignore': 'node_modules\n', 'packages/own/cli.js': '' };

describe('dependencies that are copied into a workspace', () => {
  it("lead to that folder's own packages, and to the same ones outside the project", async () => {
    const [from, to, outside] = [repository(TRACKED), join(folder(), 'deeper'), folder()];
    writeFiles(to, TRACKED);
    writeFiles(from, { 'node_modules/left-pad/index.js': '' });
    const links = {
      '@app/own': '../../packages/own',
      absolute: join(from, 'packages/own'),
      '.bin/own': '../@app/own/cli.js',
      outside: relative(join(from, 'node_modules'), outside),
    };
    for (const [name, target] of Object.entries(links)) {
      mkdirSync(dirname(join(from, 'node_modules', name)), { recursive: true });
      symlinkSync(target, join(from, 'node_modules', name));
    }

    await copySource('node_modules', from, to);
    const own = join(to, 'packages/own');
    const targets = Object.keys(links).map((name) => realpathSync(join(to, 'node_modules', name)));
    expect(targets).toEqual([own, own, join(own, 'cli.js'), outside]);
    expect(existsSync(join(to, 'node_modules/left-pad/index.js'))).toBe(true);
  });
});
