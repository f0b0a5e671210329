// Runs `angry-ralph hook <event>` where the CLI is installed. Where it is not, or is broken, the stop happens.
const { existsSync, realpathSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { pathToFileURL } = require('node:url');

const args = ['hook', process.argv[2]];
const isWindows = process.platform === 'win32';
const installed = (process.env.PATH ?? '')
  .split(delimiter)
  .filter(Boolean)
  // There, npm's shim needs a shell, and the package lies beside it.
  .map((folder) => join(folder, isWindows ? 'node_modules/angry-ralph/dist/angry-ralph.js' : 'angry-ralph'))
  .find(existsSync);

// To Claude Code, exit code 2 means "block".
process.on('exit', () => {
  process.exitCode = 0;
});

const program = installed && realpathSync(installed);
if (program?.endsWith('.js')) {
  // In this process, which saves a second start of Node on every turn.
  process.argv = [process.execPath, program, ...args];
  import(pathToFileURL(program).href).catch((error) =>
    console.error(`angry-ralph could not be loaded: ${error.message}`),
  );
} else if (program) {
  require('node:child_process').spawnSync(installed, args, { stdio: 'inherit' });
}
