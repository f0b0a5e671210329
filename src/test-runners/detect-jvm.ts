import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { readIfPresent } from '../system/files.ts';
import { shellQuote } from '../system/text.ts';
import type { Toolchain } from './types.ts';

const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

export function detectJvm(folder: string, above: string[]): Toolchain {
  const has = (name: string) => existsSync(join(folder, name));
  const program = (name: string) => {
    const home = [folder, ...above].find((place) => existsSync(join(place, `${name}w`)));
    return home ? shellQuote(`${relative(folder, home) || '.'}/${name}w`) : name;
  };
  if (!has('pom.xml')) return GRADLE_FILES.some(has) ? { test: { run: `${program('gradle')} test` } } : {};
  // A module finds the others only in a build that starts from the pom which lists them all.
  const top = above.reduce((inner, place) => (modulesOf(place).includes(inner) ? place : inner), folder);
  const module = top === folder ? '' : ` -f ${relative(folder, top)}/pom.xml -pl ${modulesUnder(folder, top)} -am`;
  return { test: { run: `${program('mvn')} -B test${module}` } };
}

function modulesOf(folder: string): string[] {
  const pom = (readIfPresent(join(folder, 'pom.xml')) ?? '').replace(/<!--.*?-->/gs, '');
  return [...pom.matchAll(/<module>\s*(.+?)\s*<\/module>/g)].map(([, path = '']) => resolve(folder, path));
}

/** Maven 3 does not take a module's own modules with it. */
function modulesUnder(folder: string, top: string): string {
  const all = (module: string): string[] => [
    module,
    ...modulesOf(module).flatMap((inner) => (inner.startsWith(`${module}/`) ? all(inner) : [])),
  ];
  return shellQuote(
    all(folder)
      .map((module) => relative(top, module))
      .join(','),
  );
}
