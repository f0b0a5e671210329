import type { Setting, SettingsFormat } from './setting.ts';

const RULE = /^([\w./-]+)[^:=\n]*:(?!=)(.*)((?:\n+[ \t]+\S.*)*)/gm;
const BUILD_SWITCH =
  /<(skipTests|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore|excludedGroups)>[\s\S]*?<\/\1>|\b(ignoreFailures|excludeTestsMatching|excludeTags)\b.*|\btest\.(enabled|onlyIf)\b.*/g;
const PLUGIN_BLOCK =
  /maven-surefire-plugin[\s\S]*?<\/plugin>|^(tasks\.)?(test|named\(.test.\)|withType.Test.) *\{[\s\S]*?^\}/gm;
const BLOCK_SWITCH = /<(skip|excludes|includes|groups|test)>[\s\S]*?<\/\1>|^\s*(enabled|exclude|include|onlyIf)\b.*/gm;
const RUNS_NOTHING = /^[@-]*(echo|printf|true|:|exit|set|cd|export|node -e ["']?(process\.exit\(0?\)|0)?["']?$)(\s|$)/;

const RUNNER =
  /\b(pytest|unittest|vitest|jest|mocha|ava|tap|rspec|tox|bats|nextest)(?![\w./-])|( run|go|cargo|bun|npm|yarn|mvnw?|gradlew?|dotnet|\)) test\b|--test\b/;
const LEAVES_FIRST = /^((set|cd|export|echo)\b[^\n;&|]*(\n|; ?|&& ?))*(exit( 0)?|true \|\|.*)\s*($|[\n;&])/;
const CUTS_SHORT =
  /^(exit( 0)?|return( 0)?|true|set \+e|trap .*|alias .*|exec .*|if false.*)$|^export \w*(OPTS|FLAGS|OPTIONS)=/;
const HIDES_STATUS = /(\|\||;)\s*(true|:|exit 0|echo\b[^&|;]*)\s*$|^@?-\s*[\w$]/;

/** The `test` and `check` targets of a Makefile or justfile, the test targets that they need, and their variables. */
export const makefile: SettingsFormat = {
  read(_, text, _older, entries) {
    const rules = new Map([...text.matchAll(RULE)].map((match) => [match[1] ?? '', match]));
    const names = new Set(['test', 'tests', 'check', ...entries].filter((name) => rules.has(name)));
    for (const name of names) {
      const needed = rules.get(name)?.[0].match(/[\w./-]+/g) ?? [];
      for (const other of needed)
        if (rules.has(other) && /test|unit|integration|e2e|spec/.test(other) && !other.includes('.')) names.add(other);
    }
    return [...names].flatMap((name): Setting[] => {
      const [rule = '', , needs = '', recipe = ''] = rules.get(name) ?? [];
      const start = rules.get(name)?.index ?? 0;
      const variables = [...recipe.matchAll(/\$[({](\w*(?:TEST|ARGS|FLAGS|OPTS)\w*)[)}]/g)].map(
        ([, variable]) => new RegExp(`^${variable}\\s*[:?+]?=.*`, 'm').exec(text)?.[0] ?? '',
      );
      const prerequisites = needs.replace(/#.*/, '').trim();
      const value = commandsIn([prerequisites && `make ${prerequisites}`, ...variables, recipe].join('\n'));
      return [{ name, key: `the ${name} target`, kind: 'script', value, start, end: start + rule.length }];
    });
  },
};

export const shellScript: SettingsFormat = {
  read: (_, text) => [{ key: 'the test script', kind: 'script', value: commandsIn(text), start: 0, end: text.length }],
};

/** `.rspec` and `mocha.opts`: one option per line. */
export const optionsFile: SettingsFormat = {
  read(_, text) {
    const options = text.matchAll(
      /^\s*(--(tag|pattern|exclude-pattern|example|dry-run|default-path|failure-exit-code|grep|ignore)|-[tPeg])\b.*/gm,
    );
    return [...options].map(settingFrom(0));
  },
};

/** Maven's and Gradle's switches. */
export const javaBuild: SettingsFormat = {
  read(_, text) {
    const inBlocks = [...text.matchAll(PLUGIN_BLOCK)].flatMap((block) =>
      [...block[0].matchAll(BLOCK_SWITCH)].map(settingFrom(block.index)),
    );
    return [...[...text.matchAll(BUILD_SWITCH)].map(settingFrom(0)), ...inBlocks];
  },
};

function settingFrom(offset: number): (match: RegExpExecArray) => Setting {
  return ({ 0: text, index }) => {
    const value = text.replace(/\s+/g, '');
    return {
      key: text.trim().replace(/\s+/g, ' '),
      kind: 'runner',
      value,
      start: offset + index,
      end: offset + index + text.length,
    };
  };
}

function commandsIn(script: string): string {
  const lines = script.replace(/\\\r?\n/g, ' ').split('\n');
  return lines
    .map((line) => line.trim().replace(/\s+/g, ' ').replaceAll("'", '"'))
    .filter((line) => line && !line.startsWith('#'))
    .join('\n');
}

export function startsRunner(script: string): boolean {
  return RUNNER.test(script);
}

/** Whether commands end in success whatever the tests do. */
export function cannotFail(script: string): boolean {
  const code = script.replace(/"[^"]*"/g, (quoted) => (/^"(process\.exit\(0?\)|0)?"$/.test(quoted) ? quoted : 'text'));
  if (LEAVES_FIRST.test(code)) return true;
  if (/\bexit ([1-9$]|text)/.test(code)) return false;
  if (code.split(/\s*(?:&&|\|\||[;\n])\s*/).every((command) => command === '' || RUNS_NOTHING.test(command)))
    return true;
  const lines = code.split('\n');
  const deciding = lines.length === 1 ? lines : lines.filter((line) => startsRunner(line) && !/^make /.test(line));
  const endsInSuccess = lines.at(-1) === 'exit 0' && !/^set -\w*e|\|\| exit/m.test(code);
  return endsInSuccess || (deciding.length > 0 && deciding.every((line) => HIDES_STATUS.test(line)));
}

/** Whether a script keeps all its commands, and gains none that could cut it short or hide a failure. */
export function onlyGainsCommands(before: string, after: string): boolean {
  const older = before.split('\n');
  let found = 0;
  for (const line of after.split('\n')) {
    if (line === older[found]) found++;
    else if (CUTS_SHORT.test(line)) return false;
  }
  return found === older.length;
}
