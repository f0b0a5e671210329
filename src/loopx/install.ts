import { existsSync, linkSync, rmdirSync, rmSync } from 'node:fs';
import { join, parse } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { codeOf, UsageError } from '../system/errors.ts';
import { listFolder, writeAtomically } from '../system/files.ts';
import { download } from './download.ts';
import { EXTENSIONS, FOLDER, isScriptFile, listScripts, nameProblem, type Script } from './scripts.ts';

/** Downloads one script into the project. Nothing is written before all of it has come. */
export async function installScript(address: string, root: string, stallSeconds: number): Promise<Script> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new UsageError(
      `"${address}" is not an http or https URL.`,
      `To add a file of your own, copy it into ${FOLDER}/.`,
    );
  }
  const script = scriptAt(url);
  refuseTaken(script, root);
  const content = await download(url, stallSeconds);
  refuseTaken(script, root);

  const folder = join(root, FOLDER);
  const hadFolder = existsSync(folder);
  const draft = join(folder, `.download-${process.pid}`);
  try {
    writeAtomically(draft, content);
    // Unlike a rename, a link never replaces a file.
    linkSync(draft, join(root, script.file));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') refuseTaken(script, root);
    throw error;
  } finally {
    if (existsSync(draft)) rmSync(draft);
    if (!hadFolder && existsSync(folder) && listFolder(folder).length === 0) rmdirSync(folder);
  }
  return script;
}

function scriptAt(url: URL): Script {
  const fileName = unescapeUrl(url.pathname.slice(url.pathname.lastIndexOf('/') + 1));
  if (!isScriptFile(fileName) || /[/\\\p{Cc}]/u.test(fileName) || Buffer.byteLength(fileName) > 200) {
    throw new UsageError(
      `${JSON.stringify(fileName)} is not a script's file name.`,
      `The URL must end in a plain name with one of these extensions: ${EXTENSIONS.join(', ')}.`,
    );
  }
  const { name } = parse(fileName);
  const fault = nameProblem(name);
  if (fault)
    throw new UsageError(`${fileName} cannot be installed: ${fault}.`, `Save it in ${FOLDER}/ under another name.`);
  return { name, file: join(FOLDER, fileName) };
}

function refuseTaken({ name, file }: Script, root: string): void {
  const holder = listScripts(root).find((script) => script.name === name)?.file;
  if (!holder && !listFolder(join(root, FOLDER)).includes(parse(file).base)) return;
  throw new UsageError(
    `The name "${name}" is taken: ${holder ?? file} already exists.`,
    'Rename or remove that first.',
  );
}
