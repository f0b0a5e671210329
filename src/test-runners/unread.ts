/** Runners that we cannot hook, with the arguments that make each write a report, and where that goes. */
const RUNNERS: Record<string, { flags: string; report: string; needs?: string } | undefined> = {
  ava: { flags: '--tap', report: 'stdout' },
  bats: { flags: '--report-formatter junit', report: 'report.xml' },
  behave: { flags: '--junit', report: 'reports' },
  ctest: { flags: '--output-junit junit.xml', report: '**/junit.xml' },
  'cucumber-js': { flags: '--format junit:junit.xml', report: 'junit.xml' },
  'cypress run': { flags: '--reporter junit --reporter-options mochaFile=junit-[hash].xml', report: 'junit-*.xml' },
  'deno test': { flags: '--junit-path=junit.xml', report: 'junit.xml' },
  'dotnet test': { flags: '--logger junit', report: '**/TestResults.xml', needs: 'JunitXml.TestLogger' },
  pest: { flags: '--log-junit junit.xml', report: 'junit.xml' },
  phpunit: { flags: '--log-junit junit.xml', report: 'junit.xml' },
  rspec: { flags: '--format RspecJunitFormatter --out junit.xml', report: 'junit.xml', needs: 'rspec_junit_formatter' },
  'swift test': { flags: '--parallel --xunit-output junit.xml', report: 'junit*.xml' },
  tape: { flags: '', report: 'stdout' },
  jasmine: undefined,
  'karma start': undefined,
  'mix test': undefined,
  'ng test': undefined,
  tap: undefined,
  uvu: undefined,
};
const KNOWN = new RegExp(
  `(?:^|[;&|(\\n] *)(?:\\w+=\\S* |npx |pnpm (?:exec )?|yarn |bundle exec |c8 |nyc )*(?:\\S*/)?(${Object.keys(RUNNERS).join('|')})(?=\\s|$)`,
);
/** A project's own runner, such as `node test/run.js` or `./e2e.sh`. */
const OWN_SCRIPT = /^(?:(?:node|tsx|python3?|ruby|(?:ba)?sh) |\.\/)(?:\S*[/._-])?(?:tests?|specs?|e2e)[/.]\S*( |$)/;
const HELPER_SCRIPT = /set-?up|seed|fixture|clean|teardown|prepare|build|generate|server|report/i;

/** Whether this command runs tests for which we get only an exit code. */
export function isUnreadRunner(command: string): boolean {
  return KNOWN.test(command) || (OWN_SCRIPT.test(command) && !HELPER_SCRIPT.test(command));
}

/** Suggests the `test` entry that would make this command report per-test results. */
export function reportAdvice(command: string, cwd?: string): string | undefined {
  const match = KNOWN.exec(command);
  const way = RUNNERS[match?.[1] ?? ''];
  if (!match || !way || match.index > 0) return undefined;
  const isLocal = /^(ava|tape|cypress|cucumber-js)\b/.test(command);
  const program = [isLocal ? 'npx' : '', match[0], way.flags].filter(Boolean).join(' ');
  const run = program + command.slice(match[0].length);
  const entry = JSON.stringify({ run, cwd, report: way.report });
  return `For a result for each test, ${way.needs ? `install ${way.needs} and ` : ''}list this under test in angry-ralph.yaml: - ${entry}`;
}
