// Puts the test runners and the Temporal server that the slow suite drives into .tools/runners. What is already there is kept.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NPM_PACKAGES = {
  '@playwright/test': '1.66.1',
  bun: '1.5.0',
  jest: '30.5.2',
  mocha: '12.0.3',
  pnpm: '10.34.10',
  turbo: '2.11.14',
  vitest: '4.1.12',
};

/** Taken from conda-forge, else from Debian, and only where the machine has none. */
const TOOLCHAINS = [
  { name: 'go', probe: ['go', 'version'], conda: 'go-nocgo=1.26.3', debian: 'golang-go', programs: ['go', 'gofmt'] },
  {
    name: 'rust',
    probe: ['cargo', '--version'],
    conda: 'rust=1.95',
    debian: 'cargo',
    programs: ['cargo', 'rustc', 'rustdoc'],
  },
  {
    name: 'pytest',
    probe: ['python3', '-c', 'import pytest'],
    conda: 'pytest=9.0',
    debian: 'python3-pytest',
    programs: ['python3'],
  },
  { name: 'uv', probe: ['uv', '--version'], conda: 'uv=0.12', programs: ['uv'] },
  { name: 'temporal', probe: ['temporal', '--version'], conda: 'temporalio-cli', programs: ['temporal'] },
  { name: 'nextest', probe: ['cargo-nextest', '--version'], conda: 'cargo-nextest=0.9', programs: ['cargo-nextest'] },
  {
    name: 'java',
    probe: ['javac', '-version'],
    conda: 'openjdk=17',
    debian: 'default-jdk',
    programs: ['java', 'javac'],
  },
  { name: 'maven', probe: ['mvn', '--version'], conda: 'maven=3.9', debian: 'maven', programs: ['mvn'] },
  // Without the JDK that it would bring.
  { name: 'gradle', probe: ['gradle', '--version'], conda: 'gradle=9.3', flags: ['--no-deps'], programs: ['gradle'] },
];

const home = fileURLToPath(new URL('../.tools/runners', import.meta.url));
const bin = join(home, 'bin');
const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}` };

const run = (command, ...args) => execFileSync(command, args, { cwd: home, env, stdio: 'inherit' });
const works = (command, ...args) => spawnSync(command, args, { env }).status === 0;

function installedVersion(name) {
  const manifest = join(home, 'node_modules', name, 'package.json');
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version : undefined;
}

function installNpmPackages() {
  if (Object.entries(NPM_PACKAGES).some(([name, version]) => installedVersion(name) !== version)) {
    writeFileSync(join(home, 'package.json'), JSON.stringify({ private: true, dependencies: NPM_PACKAGES }, null, 2));
    run('npm', 'install', '--no-audit', '--no-fund', '--ignore-scripts');
  }
  // Bun's install script moves its binary into place. No other package needs one.
  if (!works(join(home, 'node_modules/.bin/bun'), '--version')) {
    execFileSync(process.execPath, ['install.js'], { cwd: join(home, 'node_modules/bun'), stdio: 'inherit' });
  }
}

function installToolchain({ name, conda, debian, flags = [], programs }) {
  if (works('micromamba', '--version')) {
    const prefix = join(home, name);
    run('micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', ...flags, conda);
    for (const program of programs.filter((entry) => !existsSync(join(bin, entry)))) {
      symlinkSync(join(prefix, 'bin', program), join(bin, program));
    }
  } else if (debian && process.getuid() === 0 && works('apt-get', '--version')) {
    run('apt-get', 'update');
    run('apt-get', 'install', '--yes', debian);
  } else {
    console.error(`${name} is missing. Install it, or install micromamba and run this again.`);
    process.exitCode = 1;
  }
}

/** Tests get a PATH of their own, on which another Python may come first. */
function pinPython() {
  const interpreter = ['python3', '/usr/bin/python3']
    .map((python) => spawnSync(python, ['-c', 'import pytest, sys; print(sys.executable)'], { env, encoding: 'utf8' }))
    .find(({ status }) => status === 0)
    ?.stdout.trim();
  if (!interpreter) return;
  for (const [name, args] of Object.entries({ python3: '', python: '', pytest: ' -m pytest' })) {
    const script = `#!/bin/sh\nexec "${interpreter}"${args} "$@"\n`;
    if (!existsSync(join(bin, name))) writeFileSync(join(bin, name), script, { mode: 0o755 });
  }
}

/** Go compiles its standard library on first use, which no test's deadline allows for. */
function warmGoCache() {
  const module = join(home, 'go-warm-up');
  mkdirSync(module, { recursive: true });
  writeFileSync(join(module, 'go.mod'), 'module warm\n');
  writeFileSync(join(module, 'warm_test.go'), 'package warm\n\nimport (\n\t_ "os/exec"\n\t_ "testing"\n)\n');
  spawnSync('go', ['test', '.'], { cwd: module, env: { ...env, GOCACHE: join(home, 'go-cache') } });
}

/** The tests run offline. */
function fetchPythonPackages() {
  const project = join(home, 'uv-warm-up');
  mkdirSync(project, { recursive: true });
  copyFileSync(new URL('../tests/fixtures/uv-root.toml', import.meta.url), join(project, 'pyproject.toml'));
  const options = ['--quiet', '--cache-dir=uv-cache'];
  run('uv', 'sync', ...options, '--project', project);
  run('uv', 'pip', 'install', ...options, '--no-deps', '--target=python', 'pytest-rerunfailures==16.1');
}

/** Surefire fetches its part for JUnit only when there is a test. */
function fetchMavenPackages() {
  const project = join(home, 'maven-warm-up');
  if (existsSync(join(project, 'target/surefire-reports'))) return;
  mkdirSync(join(project, 'src/test/java'), { recursive: true });
  copyFileSync(new URL('../tests/fixtures/maven-root.xml', import.meta.url), join(project, 'pom.xml'));
  writeFileSync(join(project, 'src/test/java/ATest.java'), 'class ATest { @org.junit.jupiter.api.Test void a() {} }');
  run('mvn', '--batch-mode', '--quiet', `--file=${project}`, `-Dmaven.repo.local=${join(home, 'm2')}`, 'test');
}

mkdirSync(bin, { recursive: true });
installNpmPackages();
for (const toolchain of TOOLCHAINS.filter(({ probe }) => !works(...probe))) installToolchain(toolchain);
pinPython();
fetchPythonPackages();
fetchMavenPackages();
warmGoCache();
