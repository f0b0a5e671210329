import { EXIT } from '../../system/errors.ts';
import { packagePath } from '../../system/package.ts';
import { which } from '../../system/which.ts';
import { printResult } from '../../ui/result.ts';
import type { CommandInput } from '../input.ts';
import { installPlugin } from '../plugin/claude.ts';
import { installSkills } from '../plugin/codex.ts';

export default async function plugin({ args: [action, host = 'claude'], options }: CommandInput): Promise<number> {
  const path = packagePath(host === 'codex' ? 'skills' : 'plugin');
  if (action !== 'install') {
    printResult(options, { host, path }, path);
    if (!action) process.stderr.write('Install it with `angry-ralph plugin install claude`, or `… install codex`.\n');
    return EXIT.done;
  }
  const message = host === 'codex' ? installSkills(path) : await installPlugin();
  printResult(options, { host, path, installed: true, message }, message);
  if (!which('angry-ralph'))
    process.stderr.write(`warning: angry-ralph is not on the PATH, where ${host} will look for it.\n`);
  return EXIT.done;
}
