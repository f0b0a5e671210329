import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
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
  const pom = readIfPresent(join(folder, 'pom.xml'));
  if (pom === undefined) return [];
  try {
    const { root } = parseXml(pom, { ignoreUndefinedEntities: true });
    return root ? modulePaths(root).map((path) => resolve(folder, path)) : [];
  } catch {
    // Maven reports a malformed pom when the tests run.
    return [];
  }
}

/** Profiles can list modules too, so the whole pom is searched. */
function modulePaths(element: XmlElement): string[] {
  if (element.name === 'module') return [element.text.trim()];
  return element.children.flatMap((child) => (child instanceof XmlElement ? modulePaths(child) : []));
}

/** With `-pl`, Maven 3 does not build a module's submodules, so each is listed. */
function modulesUnder(folder: string, top: string): string {
  const all = (module: string): string[] => [
    module,
    ...modulesOf(module).flatMap((inner) => (inner.startsWith(`${module}/`) ? all(inner) : [])),
  ];
  const paths = all(folder).map((module) => relative(top, module));
  return shellQuote(paths.join(','));
}
