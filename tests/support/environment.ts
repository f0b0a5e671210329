import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const AGENT_CLIS = ['claude', 'codex', 'gemini', 'opencode', 'copilot', 'qwen'];

/**
 * An environment in which nothing of the machine's can be reached by accident:
 * a fresh HOME, no keys, and a PATH from which any installed agent CLI is missing.
 */
export function isolatedEnvironment(folder, base = process.env) {
  const home = join(folder, 'home');
  const tmp = join(folder, 'tmp');
  mkdirSync(home, { recursive: true });
  mkdirSync(tmp, { recursive: true });
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  );
  const folders = [...new Set([dirname(process.execPath), ...base.PATH.split(delimiter)])].filter(existsSync);
  return {
    PATH: folders.map((path, index) => withoutAgentClis(path, join(folder, `bin-${index}`))).join(delimiter),
    HOME: home,
    TMPDIR: tmp,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
    // Java does not read HOME.
    MAVEN_OPTS: `-Duser.home=${home}`,
    // Toolchain managers keep their installs under the real home.
    RUSTUP_HOME: base.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    PYENV_ROOT: base.PYENV_ROOT ?? join(homedir(), '.pyenv'),
  };
}

function withoutAgentClis(folder, mirror) {
  if (!AGENT_CLIS.some((name) => existsSync(join(folder, name)))) return folder;
  mkdirSync(mirror, { recursive: true });
  for (const name of readdirSync(folder).filter((entry) => !AGENT_CLIS.includes(entry))) {
    symlinkSync(join(folder, name), join(mirror, name));
  }
  return mirror;
}
