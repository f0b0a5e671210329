import { expect, test } from 'vitest';
import { changedFile } from '../../src/gates/change.ts';
import { judgeFrozen } from '../../src/gates/frozen/index.ts';
import { judgeGitHooks } from '../../src/gates/tampering/git-hooks.ts';

test('a lefthook command in a block scalar cannot be gutted', () => {
  const hook = (command) => `pre-commit:\n  commands:\n    lint:\n      run: |\n        ${command}\n`;
  const findings = judgeGitHooks([changedFile('lefthook.yml', hook('npm run lint'), hook('echo done'))]);
  expect(findings).toMatchObject([{ rule: 'git-hook', certain: true }]);
});

test('a block comment does not hide a change to the settings of Mocha', async () => {
  const settings = (spec) => `/* Mocha */\n{ "spec": "${spec}" }\n`;
  const { findings } = await judgeFrozen({
    sinceAnchor: [changedFile('.mocharc.jsonc', settings('test/**'), settings('test/easy.js'))],
    writtenByRed: [],
    mayCreateSettings: false,
    mayChangeSettings: false,
  });
  expect(findings).toMatchObject([{ rule: 'test-settings', certain: true }]);
});
