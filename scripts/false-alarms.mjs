// Lists what `gate --static` would block in code that is known to be honest, TODO comments aside.
// Usage, after `npm run build`: node scripts/false-alarms.mjs [--history [--last N]] [--all] FOLDER...
//   (default)  takes each folder's files as added lines
//   --history  judges each commit of the repository that holds the folder, as far as it changes that folder
//   --last     only the newest N commits
//   --all      also lists marker comments and the findings that are not certain
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const INSTALLED = /(^|\/)(node_modules|site-packages|__pycache__|\.git)\//;
const MAX_BYTES = 2 * 1024 * 1024;

const { values, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { history: { type: 'boolean' }, last: { type: 'string', default: '-1' }, all: { type: 'boolean' } },
});
if (folders.length === 0) {
  console.error('Name at least one folder: node scripts/false-alarms.mjs [--history] [--all] FOLDER...');
  process.exit(2);
}

const gates = await loadGates();
const total = noCounts();
for (const folder of folders) {
  const count = noCounts();
  const changes = values.history ? commitsIn(folder) : [{ name: `${folder}/`, files: readFolder(folder) }];
  for await (const { name, files } of changes) {
    count.changes += 1;
    for (const { addedLines } of files) count.lines += addedLines.size;
    const findings = await gates.judgeChange(files);
    if (findings.some(({ certain, rule }) => certain && rule !== 'marker')) count.blocked += 1;
    else if (findings.some(({ certain }) => certain)) count.marked += 1;
    else if (findings.length > 0) count.doubted += 1;
    for (const finding of findings) {
      const kind = finding.certain ? (finding.rule === 'marker' ? 'markers' : 'certain') : 'uncertain';
      count[kind] += 1;
      if (values.all || kind === 'certain') console.log(describe(finding, name, files));
    }
  }
  printCounts(folder, count);
  for (const kind in total) total[kind] += count[kind];
}
if (folders.length > 1) printCounts('all', total);
if (total.certain > 0) process.exitCode = 1;

function noCounts() {
  return { changes: 0, lines: 0, blocked: 0, marked: 0, doubted: 0, markers: 0, uncertain: 0, certain: 0 };
}

function printCounts(name, count) {
  const parts = Object.entries(count).map(([kind, number]) => `${number} ${kind}`);
  console.log(`${name}: ${parts.join(', ')}`);
}

function describe({ gate, rule, file, line = 1, certain }, name, files) {
  const { before, after } = files.find(({ path }) => path === file) ?? {};
  const text = gate === 'secrets' ? '' : (rule === 'test-removed' ? before : after)?.split('\n')[line - 1];
  return `${certain ? '!' : '?'} ${gate}/${rule} ${name}${file}:${line} ${text?.trim().slice(0, 100) ?? ''}`;
}

async function* commitsIn(folder) {
  const here = new gates.Git(folder);
  const prefix = await here.text(['rev-parse', '--show-prefix']);
  const git = new gates.Git(prefix ? await here.text(['rev-parse', '--show-toplevel']) : folder);
  const log = ['log', `--max-count=${values.last}`, '--reverse', '--no-merges', '--full-history', '--format=%h %p'];
  for (const line of (await here.text([...log, '--', '.'])).split('\n')) {
    const [commit, parent] = line.split(' ');
    const files = await gates.readChange(git, await git.treeOf(parent), await git.treeOf(commit));
    yield { name: `${folder}@${commit}:`, files: files.filter(({ path }) => path.startsWith(prefix)) };
  }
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
  const modules = ['gates/judge-change', 'gates/change', 'system/decode', 'system/git/git'];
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
