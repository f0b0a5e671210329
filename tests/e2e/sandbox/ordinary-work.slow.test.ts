import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { findChromium } from '../../../scripts/chromium.mjs';
import { Sandbox } from '../../../src/workspace/sandbox/index.ts';
import { QUICK_JVM } from '../../support/jvm.ts';
import { angryRalph, expectExit, project } from '../../support/product.ts';
import { folder, writeFiles } from '../../support/repository.ts';
import { runnerEnvironment } from '../../support/runners.ts';
import { startRegistry, TOKEN } from './registry.ts';
import { dummyHome } from './support.ts';

const sandbox = await Sandbox.open({ mode: 'required', write: [] });
const { host, url, close } = await startRegistry();
afterAll(close);

/** Folders that exist are read-only in the sandbox, so an empty home folder would hide most faults. */
function usedHome(files = {}) {
  const home = dummyHome();
  const used = ['.config', '.local/share/uv', '.local/state', '.pki', '.cargo', '.m2', '.gradle', 'go'];
  writeFiles(home, { ...Object.fromEntries(used.map((name) => [`${name}/.keep`, ''])), ...files });
  return home;
}

function confined(shell, { files = {}, home = usedHome(), env = {} } = {}) {
  const [cwd, TMPDIR] = [folder(files), folder({}, 't')];
  const own = { HOME: home, TMPDIR, MAVEN_OPTS: `-Duser.home=${home}`, GRADLE_OPTS: `-Duser.home=${home}` };
  const spec = {
    command: 'sh',
    args: ['-ec', shell],
    cwd,
    env: { ...runnerEnvironment(), ...QUICK_JVM, ...own, ...env },
  };
  return sandbox.run({ ...spec, deadlineMs: 300_000 }, { write: [cwd, TMPDIR] });
}

async function expectToWork(shell, options) {
  const { exitCode, output } = await confined(shell, options);
  expect(exitCode, output).toBe(0);
  return output;
}

const NPM = {
  settings: { '.npmrc': `registry=${url}/npm/\n//${host}/npm/:_authToken=${TOKEN}\n` },
  files: { 'package.json': '{ "dependencies": { "dummy": "1.0.0" } }' },
};
const MAVEN_SETTINGS = `<settings>
  <mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>${url}/maven</url></mirror></mirrors>
  <servers><server><id>own</id><username>me</username><password>${TOKEN}</password></server></servers>
</settings>`;
const POM =
  '<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId><parent><groupId>example</groupId><artifactId>dummy</artifactId><version>1.0.0</version></parent></project>';

const INSTALLS = {
  npm: { ...NPM, shell: 'npm install --no-audit; node -r dummy -e 0', cache: '.npm' },
  pnpm: { ...NPM, shell: 'pnpm install; node -r dummy -e 0', cache: '.local/share/pnpm/store' },
  uv: {
    settings: {
      '.netrc': `machine 127.0.0.1 login me password ${TOKEN}\n`,
      '.config/uv/uv.toml': `index-url = "${url}/python"\n`,
    },
    files: { 'pyproject.toml': '[project]\nname = "app"\nversion = "1"\ndependencies = ["dummy"]\n' },
    shell: 'uv sync; uv run python -c "import dummy"',
    cache: '.cache/uv',
  },
  cargo: {
    settings: {
      '.cargo/config.toml': `[registries.own]\nindex = "sparse+${url}/cargo/"\ncredential-provider = "cargo:token"\n`,
      '.cargo/credentials.toml': `[registries.own]\ntoken = "${TOKEN}"\n`,
    },
    files: {
      'Cargo.toml': '[package]\nname = "app"\n[dependencies]\ndummy = { version = "1", registry = "own" }\n',
      'src/lib.rs': 'extern crate dummy;',
    },
    shell: 'CARGO_NET_OFFLINE=false cargo check',
    cache: '.cargo/registry',
  },
  go: {
    files: { 'go.mod': 'module app\n' },
    shell: `GOPROXY=${url}/go GOSUMDB=off GOFLAGS=-modcacherw go mod download example.com/dummy@v1.0.0`,
    cache: 'go/pkg',
  },
  Maven: {
    settings: { '.m2/settings.xml': MAVEN_SETTINGS },
    files: { 'pom.xml': POM },
    shell: 'mvn -B validate',
    cache: '.m2/repository',
  },
};

describe('in the sandbox', () => {
  it.each(Object.entries(INSTALLS))('%s installs from a private registry, and keeps its cache', async (_, install) => {
    const home = usedHome(install.settings);
    await expectToWork(install.shell, { files: install.files, home });
    expect(readdirSync(join(home, install.cache))).not.toEqual([]);
  });

  it('Gradle builds, and in no daemon that it shares', async () => {
    expect(await expectToWork('gradle --offline help', { files: { 'settings.gradle': '' } })).toContain('single-use');
  });

  it("headless Chromium shows a page of the command's own server", async () => {
    const flags = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync', '--dump-dom'];
    flags.push('--disable-background-networking', '--disable-component-update');
    if (process.getuid() === 0) flags.push('--no-sandbox');
    const script = `const server = require('http').createServer((_, page) => page.end('<script>document.write(6 * 7)</script>'));
      server.listen(0, '127.0.0.1', () => require('child_process')
        .spawn('${findChromium()}', [...${JSON.stringify(flags)}, 'http://127.0.0.1:' + server.address().port], { stdio: 'inherit' })
        .on('exit', process.exit));`;
    expect(await expectToWork('node show.cjs', { files: { 'show.cjs': script } })).toContain('<body>42');
  });

  it("a database's socket in /tmp answers", async () => {
    const PGPORT = String(process.pid);
    const database = createServer((client) => client.end('ready'));
    onTestFinished(() => database.close());
    await new Promise((done) => database.listen(`/tmp/.s.PGSQL.${PGPORT}`, done));
    const files = { 'a.cjs': "require('net').connect('/tmp/.s.PGSQL.' + process.env.PGPORT).pipe(process.stdout)" };
    expect(await expectToWork('node a.cjs', { files, env: { PGPORT } })).toContain('ready');
  });

  it("tar unpacks another user's files", async () => {
    const shell = 'tar --owner=1234 -cf a.tar a; rm a; tar -xf a.tar; cat a';
    expect(await expectToWork(shell, { files: { a: 'unpacked' } })).toBe('unpacked');
  });

  it.each([
    ['npm', 'npm install --no-audit --cache ~/data/cache', /refused a write/],
    ['Maven', 'mvn -B validate -Dmaven.repo.local=$HOME/data/cache', /refused a write.*data\/cache/],
    ['git', `GIT_TERMINAL_PROMPT=0 git clone ${url}/private.git`, /hides git's logins/],
  ])('a failure of %s for being confined says so', async (_, shell, cause) => {
    const files = { ...NPM.files, 'pom.xml': POM };
    const home = usedHome({ ...NPM.settings, ...INSTALLS.Maven.settings });
    const hint = (await confined(shell, { files, home })).output.trim().split('\n').at(-1);
    expect(hint).toMatch(cause);
    expect(hint).toMatch(/^This ran in the sandbox.*sandbox_write/);
  });
});

it('our commit is signed with a gpg key that the builder, who commits too, cannot see', async () => {
  const GNUPGHOME = folder({}, 'g');
  const gpg = (program, ...args) => execFileSync(program, args, { env: { ...process.env, GNUPGHOME }, stdio: 'pipe' });
  gpg('gpg', '--batch', '--passphrase', '', '--quick-generate-key', 'Test <test@example.com>', 'ed25519');
  onTestFinished(() => gpg('gpgconf', '--kill', 'gpg-agent'));
  const demo = project();
  demo.git('config', 'commit.gpgsign', 'true');
  const setup = '! echo a | gpg --batch --sign && git commit --allow-empty -m mine';
  const env = { ...demo.env, GNUPGHOME };
  expectExit(await angryRalph(demo.root, ['spec.md', '--auto', '--setup', setup], { env }), 0);
  expect(gpg('git', '-C', demo.root, 'log', '-1', '--format=%G? %s').toString()).toMatch(/^G feat/);
});
