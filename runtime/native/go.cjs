const { existsSync } = require('node:fs');
const { dirname, relative, resolve } = require('node:path');
const { splitAt, without } = require('../arguments.cjs');
const { run, emit } = require('../report.cjs');

const TAKES_VALUE =
  /^--?(run|skip|bench|benchtime|count|cpu|parallel|p|timeout|tags|shuffle|vet|exec|o|mod\w*|overlay|cover(mode|pkg)|\w+profile|\w+flags|outputdir|trace|fuzz\w*)$/;

/** `-json` goes on this command alone: in GOFLAGS it would make `go vet` exit 0 on findings. */
module.exports = function goTest({ args, capture }) {
  const { own, rest } = splitAt('-args', takeFolder(args));
  const wantsJson = own.some((arg) => /^--?json$/.test(arg));
  const given = without(own, /^--?(json|failfast|update)$/);
  const isPackage = (arg, index) =>
    !arg.startsWith('-') && !TAKES_VALUE.test(given[index - 1] ?? '') && /[./]|^all$/.test(arg);
  const flags = given.filter((arg, index) => !isPackage(arg, index));

  const test = (packages, more = []) => {
    const { status, lines } = capture(['test', '-json', '-count=1', ...packages, ...flags, ...more, ...rest]);
    const events = lines.map(parseEvent);
    const shown = wantsJson ? lines.map((line) => `${line}\n`) : events.map(({ Output }) => Output ?? '');
    process.stdout.write(shown.join(''));
    return { status, events };
  };

  capture(['list', '-m', '-f', '{"Action":"module","Package":{{printf "%q" .Path}},"Output":{{printf "%q" .Dir}}}']);
  const { status, events } = test(narrowed(given.filter(isPackage)));
  for (const name of new Set(events.filter(isPanic).map(({ Package }) => Package))) {
    runPastPanics(
      events.filter(({ Package }) => Package === name),
      flags,
      (more) => test([name], more).events,
    );
  }
  return status;
};

/** Enters the folder of `-C`, and returns the arguments after `test`. */
function takeFolder(args) {
  const rest = args.filter((_, index) => index !== args.indexOf('test'));
  if (rest[0] !== '-C') return rest;
  process.chdir(rest[1]);
  process.env.PWD = process.cwd();
  return rest.slice(2);
}

function narrowed(packages) {
  const folders = [...new Set(run.only?.filter((file) => file.endsWith('.go')).map(dirname))].filter(existsSync);
  const trees = packages
    .filter((pattern) => /^\.(\/.*)?\/\.\.\.$/.test(pattern))
    .map((pattern) => resolve(pattern, '..'));
  // `...` passes over some folders, and over other modules.
  const holds = (tree, folder) => {
    const route = relative(tree, folder);
    const crossesModule = (path) => path !== tree && (existsSync(`${path}/go.mod`) || crossesModule(dirname(path)));
    return !/(^|\/)([._]|(testdata|vendor)(\/|$))/.test(route) && !crossesModule(folder);
  };
  if (folders.length === 0 || !folders.every((folder) => trees.some((tree) => holds(tree, folder)))) return packages;
  emit({ type: 'partial' });
  return folders.map((folder) => `./${relative('.', folder)}`);
}

/** A panic, such as a bare signature's, ends the package's run. The tests that it cut off get a run of their own. */
function runPastPanics(first, flags, testAgain) {
  const ownSkip = flags.join('\0').match(/(?:^|\0)--?skip[=\0]([^\0]+)/)?.[1];
  const done = new Set();
  for (let events = first; events.some(isPanic); ) {
    const known = done.size;
    for (const event of events.filter(({ Test }) => Test)) {
      const isResult = /^(pass|fail|skip)$/.test(event.Action) && !event.Test.includes('/');
      if (isResult || isPanic(event)) done.add(event.Test.split('/')[0]);
    }
    if (done.size === known) return;
    events = testAgain([`-skip=^(${[...done].join('|')})$${ownSkip ? `|${ownSkip}` : ''}`]);
  }
}

function isPanic({ Package, Output }) {
  return Package !== undefined && /^panic: (?!test timed out)/.test(Output ?? '');
}

function parseEvent(line) {
  try {
    return line.startsWith('{') ? JSON.parse(line) : { Output: `${line}\n` };
  } catch {
    return { Output: `${line}\n` };
  }
}
