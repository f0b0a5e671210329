import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { timeProcess } from '../support/timing.mjs';
import { repository, write } from './project.mjs';

const FOLDER = fileURLToPath(new URL('../../.tools/ralphy', import.meta.url));
const BIN = join(FOLDER, 'node_modules/ralphy-cli/bin.js');

// ralphy leaves testing and committing to its agent. This one, first on the PATH as `claude`, waits and commits.
const AGENT = `#!/bin/sh
task=$( (echo "$@"; cat) | grep -o 'job-[0-9]*-[0-9]*s' | head -n 1)
seconds=\${task##*-}
sleep "\${seconds%s}"
echo done >"$task.txt" && git add "$task.txt" && git commit -q -m "$task"
echo '{"type":"result","result":"Done.","usage":{"input_tokens":1,"output_tokens":1}}'
`;

/** The milliseconds that ralphy takes for independent tasks of these lengths, in seconds. */
export function timeRalphy(lengths, jobs) {
  if (!existsSync(BIN)) {
    write(join(FOLDER, 'package.json'), '{ "private": true }');
    execFileSync('npm', ['install', '--no-audit', '--no-fund', '--ignore-scripts', 'ralphy-cli@4.7.2'], {
      cwd: FOLDER,
    });
  }
  const tasks = lengths.map((seconds, index) => `job-${index}-${seconds}s`);
  // Only tasks of one parallel group run side by side.
  const list = JSON.stringify({ tasks: tasks.map((title) => ({ title, completed: false, parallel_group: 1 })) });
  const { root, home, env, git } = repository({ 'tasks.yaml': list });
  write(join(home, 'bin/claude'), AGENT, { mode: 0o755 });
  const options = {
    cwd: root,
    env: { ...env, PATH: `${join(home, 'bin')}${delimiter}${env.PATH}`, DO_NOT_TRACK: '1' },
  };
  const ms = timeProcess(
    process.execPath,
    [BIN, '--claude', '--yaml', 'tasks.yaml', '--parallel', '--max-parallel', String(jobs)],
    options,
  );
  const missing = tasks.filter((task) => !git('ls-files').includes(task));
  if (missing.length > 0) throw new Error(`ralphy did not merge ${missing.join(', ')}`);
  return ms;
}
