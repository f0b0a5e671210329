import { join } from 'node:path';
import { z } from 'zod';
import { parseJson, readIfPresent } from '../system/files.ts';
import { packagePath } from '../system/package.ts';
import { shellQuote } from '../system/text.ts';
import { hasFailure, type Report } from './report.ts';
import { removeReports, watchReports } from './report-files.ts';
import { type Step, textsOf } from './steps.ts';
import type { TestResult } from './types.ts';

const MAVEN = /(^|[\s/;&|(])mvn[wd]?(\s|$)/;
const GRADLE = /(^|[\s/;&|(])gradlew?(\s|$)/;
const ONLY_MAVEN_TESTS = /^\S*mvnw?( (-(pl|f|P|s|T) \S+|-\S+|clean|test))+$/;
const Names = z.tuple([z.string(), z.string(), z.string()]);
const REPORTS = { maven: '**/{surefire,failsafe}-reports/TEST-*.xml', gradle: '**/build/test-results/**/TEST-*.xml' };

/**
 * Maven and Gradle always write JUnit XML. Call this before the command runs, and run the command with the returned
 * `env`.
 */
export function watchJvmReports(steps: Step[], base: NodeJS.ProcessEnv, root: string, scratch: string) {
  const texts = textsOf(steps);
  const uses = (tool: RegExp) => texts.some((text) => tool.test(text));
  const env = { ...base };
  const namesFile = join(scratch, 'gradle-names');
  // Maven skips the other modules after a failure. Ignoring failures makes it exit with 0, so nothing may follow it.
  if (texts.length === 1 && uses(ONLY_MAVEN_TESTS))
    env.MAVEN_OPTS = `${env.MAVEN_OPTS ?? ''} -Dmaven.test.failure.ignore=true`;
  if (uses(GRADLE)) {
    env.GRADLE_OPTS = `${env.GRADLE_OPTS ?? ''} -Dorg.gradle.caching=false -Dorg.gradle.continue=true`;
    env.ANGRY_RALPH_GRADLE_NAMES = namesFile;
    // With its reports in place, Gradle would call the test task up to date.
    removeReports(REPORTS.gradle, root);
  }
  const tools: (keyof typeof REPORTS)[] = [];
  if (uses(MAVEN)) tools.push('maven');
  if (uses(GRADLE)) tools.push('gradle');
  const watched = tools.map((runner) => ({ runner, files: watchReports(REPORTS[runner], root, root) }));
  const read = (output: string): Report[] => {
    const named = methodNames(readIfPresent(namesFile) ?? '');
    return watched.flatMap(({ runner, files }) =>
      files.read(output).map((report) => ({
        ...report,
        runner,
        tests: report.tests.map(named),
        exitCode: hasFailure(report) ? 1 : undefined,
      })),
    );
  };
  return { env, read };
}

export function withGradleNames(commandLine: string): string {
  const script = shellQuote(packagePath('runtime/gradle/names.gradle'));
  return commandLine.replace(/(^|&& )([\w./-]*\/)?gradlew?(?= )/g, (start) => `${start} --init-script ${script}`);
}

/**
 * Replaces display names with method names. Tests that share a display name are matched in the order in which they ran.
 */
function methodNames(noted: string): (test: TestResult) => TestResult {
  const methods = new Map<string, string[]>();
  for (const line of noted.split('\n')) {
    const [className, displayName, method] = Names.safeParse(parseJson(line)).data ?? [];
    const key = `${className?.replaceAll('$', '.')} ${displayName}`;
    if (method) methods.set(key, [...(methods.get(key) ?? []), method]);
  }
  return (test) => ({ ...test, name: methods.get(`${test.suites.join('.')} ${test.name}`)?.shift() ?? test.name });
}
