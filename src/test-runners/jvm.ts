import { hasFailure, type Report } from './report.ts';
import { removeReports, watchReports } from './report-files.ts';
import { type Step, textsOf } from './steps.ts';

const MAVEN = /(^|[\s/;&|(])mvn[wd]?(\s|$)/;
const GRADLE = /(^|[\s/;&|(])gradlew?(\s|$)/;
const ONLY_MAVEN_TESTS = /^\S*mvnw?( (-(pl|f|P|s|T) \S+|-\S+|clean|test))+$/;
const REPORTS = { maven: '**/{surefire,failsafe}-reports/TEST-*.xml', gradle: '**/build/test-results/**/TEST-*.xml' };

/** Maven and Gradle write JUnit XML unasked. Call before the command runs, and give it `env`. */
export function watchJvmReports(steps: Step[], base: NodeJS.ProcessEnv, root: string) {
  const texts = textsOf(steps);
  const uses = (tool: RegExp) => texts.some((text) => tool.test(text));
  const env = { ...base };
  // Maven skips the other modules after a failure. It may go on, and exit with 0, only where nothing follows the tests.
  if (texts.length === 1 && uses(ONLY_MAVEN_TESTS))
    env.MAVEN_OPTS = `${env.MAVEN_OPTS ?? ''} -Dmaven.test.failure.ignore=true`;
  if (uses(GRADLE)) {
    env.GRADLE_OPTS = `${env.GRADLE_OPTS ?? ''} -Dorg.gradle.caching=false -Dorg.gradle.continue=true`;
    // With its reports in place, Gradle would call the test task up to date.
    removeReports(REPORTS.gradle, root);
  }
  const tools = [...(uses(MAVEN) ? ['maven' as const] : []), ...(uses(GRADLE) ? ['gradle' as const] : [])];
  const watched = tools.map((runner) => ({ runner, files: watchReports(REPORTS[runner], root, root) }));
  const read = (output: string): Report[] =>
    watched.flatMap(({ runner, files }) =>
      files.read(output).map((report) => ({ ...report, runner, ...(hasFailure(report) && { exitCode: 1 }) })),
    );
  return { env, read };
}
