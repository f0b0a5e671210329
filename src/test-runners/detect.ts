import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readIfPresent } from '../system/files.ts';
import { shellQuote } from '../system/text.ts';
import { detectNode, isNodeWorkspace } from './detect-node.ts';
import { detectPython } from './detect-python.ts';
import type { TestCommand, Toolchain } from './types.ts';

const NOT_A_PROJECT =
  /^(\.|(node_modules|vendor|third_party|examples?|samples?|docs?|fixtures|testdata|tests?|dist|build|target)$)/;

/** The test commands that the repository shows: one for each toolchain at its root, or else in its top folders. */
export function detectTestCommands(root: string): TestCommand[] {
  const atRoot = toolchainsIn(root).flatMap(({ test }) => test ?? []);
  if (atRoot.length > 0) return atRoot;
  if (hasMakeTarget(root)) return [{ run: 'make test' }];
  return topFolders(root).flatMap((cwd) =>
    toolchainsIn(join(root, cwd)).flatMap(({ test }) => (test ? { ...test, cwd } : [])),
  );
}

/** The command that installs the project's dependencies, if it has any to install. */
export function detectSetupCommand(root: string): string | undefined {
  const setups = (folder: string) => toolchainsIn(folder).flatMap(({ setup }) => setup ?? []);
  const nested = detectTestCommands(root).flatMap(({ cwd }) => cwd ?? []);
  const below = isNodeWorkspace(root) ? [] : [...new Set(nested)];
  const steps = [
    ...setups(root),
    ...below.flatMap((cwd) => setups(join(root, cwd)).map((setup) => `(cd ${shellQuote(cwd)} && ${setup})`)),
  ];
  return steps.join(' && ') || undefined;
}

function toolchainsIn(folder: string): Toolchain[] {
  return [detectNode(folder), detectPython(folder), ...detectOthers(folder)];
}

/** Go, Cargo, Maven and Gradle fetch what they need as they build. */
function detectOthers(folder: string): Toolchain[] {
  const has = (name: string) => existsSync(join(folder, name));
  const found: Toolchain[] = [];
  if (has('go.mod') || has('go.work')) found.push({ test: { run: `go test ${goPackages(folder)}` } });
  if (has('Cargo.toml')) {
    const isWorkspace = /^\[workspace\]/m.test(readIfPresent(join(folder, 'Cargo.toml')) ?? '');
    found.push({ test: { run: isWorkspace ? 'cargo test --workspace' : 'cargo test' } });
  }
  if (has('pom.xml')) {
    const run = `${has('mvnw') ? './mvnw' : 'mvn'} -B test`;
    found.push({ test: { run, report: '**/target/surefire-reports/TEST-*.xml' } });
  } else if (['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'].some(has)) {
    // Gradle would call an unchanged test task up to date, or take its results from the build cache.
    const run = `${has('gradlew') ? './gradlew' : 'gradle'} cleanTest test --no-build-cache --continue`;
    found.push({ test: { run, report: '**/build/test-results/**/*.xml' } });
  }
  return found;
}

/** `./...` stops at a module's edge, so each module of a workspace is named. */
function goPackages(folder: string): string {
  const workspace = readIfPresent(join(folder, 'go.work')) ?? '';
  const modules = [...workspace.matchAll(/^\s*(?:use\s+)?(\.(?:\/\S+)?)\s*(?:\/\/.*)?$/gm)].map(([, path]) => path);
  return (modules.length > 0 ? modules : ['.']).map((path) => shellQuote(`${path}/...`)).join(' ');
}

function hasMakeTarget(folder: string): boolean {
  return ['GNUmakefile', 'makefile', 'Makefile'].some((name) =>
    /^test\s*:(?!=)/m.test(readIfPresent(join(folder, name)) ?? ''),
  );
}

function topFolders(root: string): string[] {
  return listFolder(root)
    .filter((name) => !NOT_A_PROJECT.test(name))
    .sort();
}
