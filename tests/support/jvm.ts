import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from './runners.ts';

const REPOSITORY = join(TOOLS, 'm2');
/** These JVMs live for seconds, which the optimising compiler only slows. */
export const QUICK_JVM = { JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' };

/** An offline Maven build. `modules` gives each folder the modules that it depends on. */
export function mavenBuild(modules) {
  const listed = Object.keys(modules).map((path) => `<module>${path}</module>`);
  const id = (name) => `<groupId>example</groupId><artifactId>${name}</artifactId><version>1</version>`;
  const pom = (path, needed) =>
    `<project><modelVersion>4.0.0</modelVersion><parent>${id('root')}<relativePath>../..</relativePath></parent>
      <artifactId>${path.split('/')[1]}</artifactId>
      <dependencies>${needed.map((name) => `<dependency>${id(name)}</dependency>`).join('')}</dependencies></project>`;
  return {
    '.gitignore': 'target\n',
    '.mvn/maven.config': `--offline\n-Dmaven.repo.local=${REPOSITORY}\n`,
    'pom.xml': readFileSync('tests/fixtures/maven-root.xml', 'utf8').replace(
      '<!-- modules -->',
      `<packaging>pom</packaging><modules>${listed.join('')}</modules>`,
    ),
    ...Object.fromEntries(Object.entries(modules).map(([path, needed]) => [`${path}/pom.xml`, pom(path, needed)])),
  };
}

export function gradleBuild(...projects) {
  const script = `plugins { id 'java' }
repositories { maven { url = file('${REPOSITORY}') } }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.12.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.12.2'
}
test { useJUnitPlatform() }
`;
  return {
    'gradle.properties': 'org.gradle.caching=true\norg.gradle.configuration-cache=true\norg.gradle.daemon=false\n',
    'settings.gradle': projects.map((path) => `include '${path.replace('/', ':')}'`).join('\n'),
    ...Object.fromEntries(projects.map((path) => [`${path}/build.gradle`, script])),
  };
}

/** `tests` gives each method, with any further annotation before its name, its body. */
export function javaTest(name, tests) {
  const methods = Object.entries(tests).map(
    ([head, body]) => `  @Test\n  ${head.replace(/\w+$/, 'void $&')}() {\n    ${body}\n  }\n`,
  );
  return `import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;\n\nclass ${name} {\n${methods.join('')}}\n`;
}
