const { positionals, without } = require('../arguments.cjs');
const { run, emit, stem } = require('../report.cjs');

const UNWANTED = /^(-u|--(update-snapshots|watch|hot|bail))$/;
const TAKES_VALUE = /^(-t|--(timeout|preload|test-name-pattern|env-file|config))$/;

module.exports = function bunTest({ args, report, capture }) {
  const given = without(without(args.slice(1), UNWANTED, /^\d+$/), /^--reporter(-outfile)?$/, /./);
  const narrows = run.only !== undefined && positionals(given, TAKES_VALUE).length === 0;
  if (narrows) emit({ type: 'partial' });
  const selection = narrows ? [...run.only.map(stem), ...without(given, /^--coverage$/)] : given;
  const { status, lines } = capture(['test', '--reporter=junit', `--reporter-outfile=${report}.xml`, ...selection]);
  process.stderr.write(lines.map((line) => `${line}\n`).join(''));
  return status;
};
