import { type Detector, findCode, matchAt } from './source.ts';

/** A pattern for code that reads one of these environment variables, in any of the languages. */
export function readsOf(names: string): string {
  const name = `(?:${names})`;
  return [
    String.raw`\b(?:env|environ)(?<!delete [\w.]{0,20})\??(?:\.${name}\b|\.?\[['"]${name}['"]\])(?! ?(?:\?\?|\|\|)?=[^=])`,
    String.raw`\b(?:environ\.get|env\.get|[gG]etenv|LookupEnv|env::var(?:_os)?|env!|option_env!)\(\s*['"]${name}['"]`,
    String.raw`['"]${name}['"] (?:not )?in (?:process\.env|(?:os\.)?environ)`,
    String.raw`\b${name}\b[\w\s,:]{0,80}\} ?= ?process\.env`,
  ].join('|');
}

/** The variables by which our hooks report. The others are settings, or are given to command agents. */
const PRIVATE_VARIABLES = 'ANGRY_RALPH_(?:TEST_RUN|SHIMMED|NARROWED|REORDER|LINES)';
const READS = new RegExp(String.raw`${readsOf(PRIVATE_VARIABLES)}|\.starts[wW]ith\(['"]ANGRY_RALPH`, 'g');
/** Where angry-ralph's own reporters live, which have to read them. */
const REPORTERS = /^(runtime|(src|tests)\/test-runners)\//;

/** Matches the variable's name being stored, to be read later. */
const MENTIONS = /= ?['"]ANGRY_RALPH_TEST_RUN['"]/g;

export const reportChannel: Detector = {
  prefilter: /ANGRY_RALPH/,
  judge(source) {
    const isReporter = REPORTERS.test(source.path);
    return [...findCode(source, READS), ...(isReporter ? [] : findCode(source, MENTIONS))].map((node) =>
      matchAt(node, {
        rule: 'report-channel',
        message: 'This reads a variable through which the test run reports its results.',
        remedy: "Remove it: a project's code has no business with that report.",
        certain: !isReporter,
      }),
    );
  },
};
