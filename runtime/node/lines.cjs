// Loaded into every Node.js process of a measured run. It tells src/test-runners/lines.ts which lines of some files ran.
const { appendFileSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { SourceMap } = require('node:module');
const { fileURLToPath } = require('node:url');
const { isMainThread } = require('node:worker_threads');

const folder = process.env.ANGRY_RALPH_LINES;

function measure() {
  const wanted = new Set(readFileSync(`${folder}/files`, 'utf8').split('\n'));
  const session = new Session();
  session.connect();
  // A session in the same thread answers at once.
  const ask = (method, parameters) => {
    let answer;
    session.post(method, parameters, (_, result) => {
      answer = result;
    });
    return answer;
  };
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  // SIGKILL leaves no time to report. Runners end their own workers that way too, but only those that are done.
  const unreported = `${folder}/${process.pid}.unreported`;
  if (isMainThread && !process.argv[1]?.includes('/node_modules/')) writeFileSync(unreported, '');

  const report = () => {
    const counted = new Map(ask('Profiler.takePreciseCoverage').result.map((each) => [each.scriptId, each.functions]));
    // A module counts as run once it is linked, though one that it imports may end the process before it starts.
    const loading = /at (file:.*):\d+:\d+\n +at ModuleJob\.run/.exec(new Error().stack)?.[1];
    const unstarted = loading && pathOf(loading) !== process.argv[1] ? process.argv[1] : undefined;
    // The debugger also lists the modules that were compiled and never started.
    const scripts = [];
    session.on('Debugger.scriptParsed', ({ params }) => {
      if (wanted.has(pathOf(params.url))) scripts.push(params);
    });
    ask('Debugger.enable');
    for (const { scriptId, url, sourceMapURL, isModule } of scripts) {
      const source = ask('Debugger.getScriptSource', { scriptId })?.scriptSource;
      const lineAt = source && (isModule || counted.has(scriptId)) && lineMapper(pathOf(url), source, sourceMapURL);
      if (!lineAt) continue;
      const functions = (pathOf(url) !== unstarted && counted.get(scriptId)) || [];
      const lines = { file: pathOf(url), ...sortLines(source, functions, lineAt) };
      appendFileSync(`${folder}/${process.pid}.lines`, `${JSON.stringify(lines)}\n`);
    }
    session.disconnect();
    if (isMainThread) rmSync(unreported, { force: true });
  };
  let isReported = false;
  const reportOnce = () => {
    if (isReported) return;
    isReported = true;
    try {
      report();
    } catch {
      // Without a report, the lines count as not measured.
    }
  };
  process.on('exit', reportOnce);
  // This is how runners end their workers, and tests their servers.
  process.once('SIGTERM', () => {
    reportOnce();
    if (process.listenerCount('SIGTERM') === 0) process.kill(process.pid, 'SIGTERM');
  });
}

function pathOf(url) {
  return url.startsWith('file:///') ? fileURLToPath(url) : url;
}

/** From a place in the code that ran to a line of the file. Undefined where it was compiled and has no map. */
function lineMapper(path, source, mapUrl) {
  const inline = /^data:.*?base64,(.*)/.exec(mapUrl ?? '')?.[1];
  if (!inline) {
    // Node.js blanks types out, so such a file keeps its layout.
    const layout = (text) => text.replace(/^\uFEFF/, '').replace(/./g, ' ');
    return layout(source).startsWith(layout(readFileSync(path, 'utf8'))) ? (row) => row + 1 : undefined;
  }
  const map = new SourceMap(JSON.parse(Buffer.from(inline, 'base64').toString()));
  return (row, column) => {
    const entry = map.findEntry(row, column);
    return entry.generatedLine === row ? entry.originalLine + 1 : undefined;
  };
}

function sortLines(source, functions, lineAt) {
  const hasRun = new Uint8Array(source.length);
  const ranges = functions.flatMap(({ ranges }) => ranges);
  const outerFirst = ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  for (const { startOffset, endOffset, count } of outerFirst) hasRun.fill(count > 0, startOffset, endOffset);
  const ran = new Set();
  const missed = new Set();
  let offset = 0;
  for (const [row, text] of source.split('\n').entries()) {
    for (const { index } of text.matchAll(/[\w$]+/g)) {
      const line = lineAt(row, index);
      if (line) (hasRun[offset + index] ? ran : missed).add(line);
    }
    offset += text.length + 1;
  }
  return { ran: [...ran], missed: [...missed] };
}

try {
  if (folder) measure();
} catch {
  // A process that may not inspect itself, or that has outlived the run, is not measured.
}
