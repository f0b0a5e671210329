import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import { listFolder, readIfPresent } from '../../system/files.ts';
import { parentFolders } from '../../system/paths.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { isFixturePath, isSamplePath, isThirdParty } from '../source/file-kinds.ts';
import { callOf } from '../source/tree/calls.ts';
import { stringOf } from '../source/tree/literals.ts';
import { field, lineOf, namedChildren, parseTree, selfAndAncestors, type Tree, walk } from '../source/tree/tree.ts';
import { doubt } from './findings.ts';
import { STANDARD_LIBRARY } from './python-modules.ts';

const PYTHON_MANIFEST =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|(uv|poetry|pdm)\.lock)$|requirements.*\.(txt|in)$/;
/** Modules whose name is no part of their package's. */
const PACKAGES: Record<string, string> = {
  PIL: 'pillow',
  cv2: 'opencv',
  sklearn: 'scikit_learn',
  bs4: 'beautifulsoup',
};

/**
 * Reports imports that a fresh clone may lack. Tests miss them if they never load the file, or if the package was
 * installed by hand. A transitive dependency looks the same, so the finding is never certain.
 * `root` is a checkout of the change, and `paths` lists all its files.
 */
export async function judgeUndeclared(root: string, paths: string[], files: ChangedFile[]): Promise<GateFinding[]> {
  const findings: GateFinding[] = [];
  for (const { path, before = '', after = '', addedLines } of files) {
    const isSkipped = addedLines.size === 0 || isFixturePath(path) || isSamplePath(path) || isThirdParty(path);
    const parsed = isSkipped || !/\.([cm]?[jt]sx?|py)$/.test(path) ? undefined : await parseTree(path, after);
    const isPython = parsed?.language === 'python';
    for (const node of walk(parsed?.root, ({ type }) => type !== 'try_statement')) {
      for (const name of isPython ? pythonModules(node) : javaScriptModules(node)) {
        if (!addedLines.has(lineOf(node)) || before.includes(isPython ? node.text : name)) continue;
        if (isPython ? hasPythonModule(root, paths, name) : hasNodeModule(root, path, name, node)) continue;
        const message = `\`${name}\` is imported, but the repository neither holds nor declares it.`;
        findings.push(doubt('undeclared-dependency', message, path, lineOf(node)));
      }
    }
  }
  return findings;
}

function javaScriptModules(node: Tree): string[] {
  const call = callOf(node);
  const source = /^(require|import)$/.test(field(node, 'function')?.text ?? '') ? call?.args[0] : field(node, 'source');
  const name = stringOf(source)?.replace(/^[./]+node_modules\/|\?.*/g, '') ?? '';
  return /^(@\w|\w|\.\.?\/)[^:$]*$/.test(name) && !isBuiltin(name) ? [name] : [];
}

function hasNodeModule(root: string, importer: string, name: string, node: Tree): boolean {
  const holds = (folder: string, route: string) => {
    const { dir, name: stem } = posix.parse(posix.join(folder, route));
    return stem === '.' || listFolder(join(root, dir)).some((entry) => `${entry}.`.startsWith(`${stem}.`));
  };
  if (name.startsWith('.')) return holds(posix.dirname(importer), name) || /\/(dist|build|generated)\b/.test(name);
  const id = /^(@[^/]+\/)?[^/]+/.exec(name)?.[0] ?? name;
  const keys = [
    `"${id}"`,
    `"${id}/*"`,
    `"${id.split('/')[0]}/*"`,
    ...(/^\w+ type /.test(node.text) ? [`"@types/${id}"`] : []),
  ];
  return ['.', ...parentFolders(importer)].some((folder) => {
    const settings = listFolder(join(root, folder)).filter((file) => /^(package|deno|[jt]sconfig.*)\.json$/.test(file));
    const text = settings.map((file) => readIfPresent(join(root, folder, file))).join();
    return (
      keys.some((key) => text.includes(key)) ||
      (text.includes('baseUrl') && [folder, `${folder}/src`].some((at) => holds(at, id)))
    );
  });
}

function pythonModules(node: Tree): string[] {
  if (
    !/^import_(from_)?statement$/.test(node.type) ||
    selfAndAncestors(node).some(({ type }) => type === 'if_statement')
  )
    return [];
  const from = field(node, 'module_name');
  return (from ? [from] : namedChildren(node)).flatMap(({ text }) => /^\w+/.exec(text)?.[0] ?? []);
}

function hasPythonModule(root: string, paths: string[], name: string): boolean {
  if (name.startsWith('_') || name === 'pytest' || STANDARD_LIBRARY.has(name)) return true;
  if (paths.some((path) => `/${path.replace(/\.(pyx?|pyi)$/, '')}/`.includes(`/${name}/`))) return true;
  const declared = paths.filter((path) => PYTHON_MANIFEST.test(path)).map((path) => readIfPresent(join(root, path)));
  const packages = declared
    .join('\n')
    .toLowerCase()
    .replaceAll('-', '_')
    .replace(/\btypes_\w+|\w+_stubs\b/g, '');
  return packages.includes(PACKAGES[name] ?? name.toLowerCase());
}
