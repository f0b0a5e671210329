// npm runs this before it builds a checkout: for `npm install`, `npm pack`, and an install from a folder or a git URL.
//
// For a git URL, npm clones into its cache and runs a second `npm install` there, which inherits `--global`. That one
// links the clone into the global folder. The first then unpacks the package through the link, deletes the clone and
// exits 0, leaving bins that point at nothing. A real folder in the link's place gives the package somewhere to stay.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const checkout = realpathSync('.');
const isTemporaryClone = /\/_cacache\/tmp\/git-clone[^/]*$/.test(checkout);
// The second npm still needs its link. The first runs this script again, just before it unpacks.
const isSecondNpm = process.env.npm_config_local_prefix === checkout;

if (isTemporaryClone && !isSecondNpm) {
  const installed = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules/angry-ralph');
  if (existsSync(installed) && realpathSync(installed) === checkout) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
