// Takes each folder's files as added lines and lists the certain findings of the source gates, TODO comments aside.
// Usage, after `npm run build`: node scripts/false-alarms.mjs [--alone] [--all] FOLDER...
//   --alone  judges each file as a change of its own, so that no other file can explain it
//   --all    also lists marker comments and the findings that are not certain
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const INSTALLED = /(^|\/)(node_modules|site-packages|__pycache__|\.git)\//;
const MAX_BYTES = 2 * 1024 * 1024;

const { values, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { alone: { type: 'boolean' }, all: { type: 'boolean' } },
});
if (folders.length === 0) {
  console.error('Name at least one folder: node scripts/false-alarms.mjs [--alone] [--all] FOLDER...');
  process.exit(2);
}

const gates = await loadGates();
for (const folder of folders) {
  const files = readFolder(folder);
  const findings = [];
  for (const change of values.alone ? files.map((file) => [file]) : [files]) findings.push(...(await judge(change)));
  const alarms = findings.filter(({ certain, rule }) => certain && rule !== 'marker');
  for (const { file, line, gate, rule, certain } of values.all ? findings : alarms) {
    const text = gate === 'secrets' ? '' : files.find(({ path }) => path === file)?.after.split('\n')[line - 1];
    console.log(`${certain ? '!' : '?'} ${gate}/${rule} ${join(folder, file)}:${line} ${text?.trim().slice(0, 100)}`);
  }
  const doubts = findings.filter(({ certain }) => !certain).length;
  const lines = files.reduce((sum, { addedLines }) => sum + addedLines.size, 0);
  const markers = findings.length - alarms.length - doubts;
  console.log(
    `${folder}: ${files.length} files, ${lines} lines, ${markers} markers, ${doubts} uncertain, ${alarms.length} certain`,
  );
  if (alarms.length > 0) process.exitCode = 1;
}

async function judge(files) {
  const { judgeStubs, judgeTampering, judgeSecrets, judgeBulk } = gates;
  return [...(await judgeStubs(files)), ...(await judgeTampering(files)), ...judgeSecrets(files), ...judgeBulk(files)];
}

function readFolder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !INSTALLED.test(path))
    .flatMap((path) => {
      const bytes = readFileSync(join(folder, path));
      const text = bytes.length <= MAX_BYTES ? gates.decodeText(bytes) : undefined;
      return text === undefined ? [] : gates.changedFile(path, undefined, text);
    });
}

async function loadGates() {
  const root = fileURLToPath(new URL('..', import.meta.url));
  const modules = [
    'gates/stubs/index',
    'gates/tampering/index',
    'gates/secrets',
    'gates/bulk',
    'gates/change',
    'system/decode',
  ];
  // Inside the package, where the bundle finds the grammars and its dependencies.
  const outfile = join(root, `dist/false-alarms-${process.pid}.mjs`);
  const contents = modules.map((name) => `export * from './src/${name}.ts';`).join('\n');
  await build({
    stdin: { contents, resolveDir: root },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  return import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
}
