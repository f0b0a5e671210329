import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { listFolder, readIfPresent } from '../system/files.ts';
import { inFolder, shellQuote } from '../system/text.ts';
import { which } from '../system/which.ts';
import { detectJvm } from './detect-jvm.ts';
import { detectNode } from './detect-node.ts';
import { detectPython, listPythonPackages } from './detect-python.ts';
import { foldersUpTo } from './projects.ts';
import { MAKEFILES } from './scripts.ts';
import type { TestCommand, Toolchain } from './types.ts';

const NOT_A_PROJECT =
  /^(\.|(node_modules|vendor|third_party|examples?|samples?|docs?|fixtures|testdata|tests?|dist|build|target)$)/;

/** Returns one test command per toolchain in the project's folder or, if it has none, in its direct subfolders. */
export function detectTestCommands(root: string, project = '.'): TestCommand[] {
  const place = (run: string, folder: string) => (folder === root ? { run } : { run, cwd: relative(root, folder) });
  const commandsIn = (folder: string) =>
    toolchainsIn(root, folder).flatMap(({ test }) => (test ? place(test.run, folder) : []));
  const folder = resolve(root, project);
  const own = commandsIn(folder);
  if (own.length > 0) return own;
  if (hasMakeTarget(folder)) return [place('make test', folder)];
  // Tests inside a Python package, as in `shop/tests`, run from the project's folder and in its environment.
  const packages = listPythonPackages(folder);
  const { test } = detectPython(folder, foldersUpTo(root, folder).slice(1), packages);
  const projects = topFolders(folder).filter((name) => !packages.includes(name));
  return [...(test ? [place(test.run, folder)] : []), ...projects.flatMap((name) => commandsIn(join(folder, name)))];
}

/** Returns a command, to be run in `from`, that installs the dependencies of the root and of each tested folder. */
export function detectSetupCommand(root: string, tests: readonly TestCommand[] = [], from = root): string | undefined {
  const tested = (tests.length > 0 ? tests : detectTestCommands(root)).map(({ cwd = '.' }) => resolve(root, cwd));
  const steps = [root, ...tested].flatMap((folder) =>
    toolchainsIn(root, folder).flatMap(({ setup, workspace = folder }) =>
      setup ? inFolder(relative(from, workspace), setup) : [],
    ),
  );
  return [...new Set(steps)].join(' && ') || undefined;
}

/** Go, Cargo, Maven and Gradle fetch what they need as they build. */
function toolchainsIn(root: string, folder: string): Toolchain[] {
  const above = foldersUpTo(root, folder).slice(1);
  return [
    detectNode(folder, above),
    detectPython(folder, above),
    detectGo(folder),
    detectCargo(folder, above),
    detectJvm(folder, above),
  ];
}

/** `./...` does not cross into other modules, so each module of a workspace is listed. */
function detectGo(folder: string): Toolchain {
  if (!['go.mod', 'go.work'].some((name) => existsSync(join(folder, name)))) return {};
  const workspace = readIfPresent(join(folder, 'go.work')) ?? '';
  const modules = [...workspace.matchAll(/^\s*(?:use\s+)?(\.(?:\/\S+)?)\s*(?:\/\/.*)?$/gm)].map(([, path]) => path);
  const packages = (modules.length > 0 ? modules : ['.']).map((path) => shellQuote(`${path}/...`));
  return { test: { run: `go test ${packages.join(' ')}` } };
}

function detectCargo(folder: string, above: string[]): Toolchain {
  const manifest = readIfPresent(join(folder, 'Cargo.toml'));
  if (manifest === undefined) return {};
  const usesNextest = [folder, ...above].some((place) => existsSync(join(place, '.config/nextest.toml')));
  const run = usesNextest && which('cargo-nextest') ? 'cargo nextest run' : 'cargo test';
  return { test: { run: /^\[workspace\]/m.test(manifest) ? `${run} --workspace` : run } };
}

function hasMakeTarget(folder: string): boolean {
  return MAKEFILES.some((name) => /^test\s*:(?!=)/m.test(readIfPresent(join(folder, name)) ?? ''));
}

function topFolders(root: string): string[] {
  return listFolder(root)
    .filter((name) => !NOT_A_PROJECT.test(name))
    .sort();
}
