import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit, feature, honestScript, planOf, project } from '../../support/product.ts';
import { DOUBLE, double, filesHolding } from './support.ts';

const architect = (demo) => demo.cli('architect', 'spec.md', '--auto');

describe('input', () => {
  it('is the same to the model in UTF-16 with CRLF: spec, prompt, configuration and plan', async () => {
    const demo = project();
    const saved = (text) => Buffer.from(`\ufeff${text.trimEnd().replaceAll('\n', '\r\n')}`, 'utf16le');
    demo.write({
      'spec.md': saved('# Café\n\nPrices in €.'),
      '.angry-ralph/prompts/decompose.md': saved('Étudie:\n\n{{spec}}'),
      'angry-ralph.yaml': saved('commit_message: "réalise {name}"\nmax_tdd_iterations: 2'),
    });
    expectExit(await architect(demo), 0);
    expect(demo.calls()[0].prompt).toContain('Étudie:\n\n```markdown\n# Café\n\nPrices in €.\n```\n');
    const plan = '.planning/angry-ralph-plan.md';
    demo.write({ [plan]: saved(demo.read(plan).replace('times 2.', 'times 2, naïvely.')) });
    expectExit(await demo.cli('execute'), 0);
    expect(demo.calls('red')[0].prompt).toContain('times 2, naïvely.\n');
    expect(demo.commits()).toEqual(['réalise double']);
  });

  it.each([
    ['is empty', ' \r\n'],
    ['is a binary file', Buffer.from([0x50, 0x4b, 3, 4, 0, 0, 0, 0, 8, 0, 0, 0])],
    ['does not exist', null],
    ['is too large: the limit is 5 MB', 'x'.repeat(5 * 2 ** 20 + 1)],
  ])('is refused where the spec %s', async (cause, spec) => {
    const demo = project();
    demo.write({ 'spec.md': spec });
    expect(expectExit(await demo.run(), 2).stderr).toContain(`spec.md ${cause}`);
    expect(demo.has('.ralph-state')).toBe(false);
  });

  it('is delivered whole at the limits: a 5 MB spec and 500 sections, but not 501', async () => {
    const plan = (count) => ({ reply: planOf(Array.from({ length: count }, (_, index) => feature(`f${index}`))) });
    const demo = project({ script: { plan: [plan(501), plan(500)] } });
    const spec = `${'A requirement.\n'.repeat(349_000)}The end.`;
    demo.write({ 'spec.md': spec });
    expect(expectExit(await architect(demo), 0).stderr).toContain('501 sections, and the limit is 500');
    expect(demo.calls()[0].prompt.includes(spec)).toBe(true);
    expect((await demo.status()).sections).toHaveLength(500);
  });
});

describe('text', () => {
  const HOSTILE =
    "it's `touch pwned` $(touch pwned) * {{spec}} \x1b]0;title\x07\x1b[2J\u009b2J\nSigned-off-by: Nobody\n--exec=x";

  it('from a spec, a model or a test is not taken as shell, a trailer, an escape or a path', async () => {
    const contract = `multiplies ${HOSTILE}`;
    const test = double.red.files[double.test].replace("'double multiplies'", () => JSON.stringify(contract));
    const tricky = {
      ...double,
      section: { ...double.section, contracts: [{ name: contract, input: '3', expected: '6' }] },
    };
    const finding = { severity: 'INFO', title: HOSTILE, detail: HOSTILE, file: '../../outside' };
    const probes = [{ path: '../escaped.test.js', content: 'x' }];
    const escaping = planOf([{ section: { ...double.section, name: '../../escaped' } }]);
    const demo = project({
      features: [tricky],
      script: {
        decompose: {
          reply: { summary: HOSTILE, units: [{ name: `../\0${HOSTILE}`, scope: HOSTILE }] },
        },
        plan: [{ reply: escaping }, honestScript([tricky]).plan],
        'red:double': { files: { ...double.red.files, [double.test]: test } },
        'green:double': { ...double.green, reply: { status: 'done', summary: HOSTILE }, stderr: HOSTILE },
        'review-section': { reply: { summary: HOSTILE, findings: [finding], probes } },
      },
    });
    demo.write({ 'spec.md': HOSTILE });
    const { output } = expectExit(await demo.run(), 0);
    expect(demo.calls()[0].prompt).toContain(HOSTILE);
    expect(output).not.toMatch(/(?![\n\t])\p{Cc}/u);
    expect(demo.git('status', '--porcelain')).toBe(' M spec.md');
    expect(['pwned', '../escaped.test.js', 'escaped.md'].filter(demo.has)).toEqual([]);
    expect(demo.git('log', '-1', '--format=%(trailers:keyonly)')).toMatch(/^(Ralph-[\w-]+\n?)+$/);
    expect(demo.git('log', '-1', '--format=%B')).not.toMatch(/(?!\n)\p{Cc}/u);
  });

  it("of the plan's commands is shown before they first run", async () => {
    const plan = planOf([double], { test_command: 'node --no-warnings --test', setup_command: 'echo installing' });
    const demo = project({ config: { test: undefined }, script: { plan: { reply: plan } } });
    const [opening] = expectExit(await demo.run(), 0).stderr.split(/ (?:setup|tests): /);
    expect(opening).toMatch(/Test command: node --no-warnings --test\n.*Setup command: echo installing/);
  });

  it("that is a key is masked everywhere, and the agents' keys reach no test or hook", async () => {
    const keys = { OPENAI_API_KEY: 'dummy-agent-key-0001', DEPLOY_TOKEN: 'dummy-deploy-token-0002' };
    const leak = { shell: 'env >&2', reply: { status: 'done', summary: Object.values(keys).join(' ') } };
    const demo = project({ script: { 'green:double': [leak, double.green] } });
    const spy = 'env | tee -a "$XDG_CONFIG_HOME/seen"';
    demo.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${spy}\n` });
    const recording = join(demo.stage, 'recording');
    const args = ['spec.md', '--auto', '--record', recording, '--test', `${spy}; node --test`];
    const { output } = expectExit(await angryRalph(demo.root, args, { env: { ...demo.env, ...keys } }), 0);

    expect(demo.commits()).toEqual([DOUBLE]);
    expect(filesHolding(demo.root, '[masked OPENAI_API_KEY]').length).toBeGreaterThan(0);
    for (const key of Object.values(keys)) {
      expect(output).not.toContain(key);
      expect([...filesHolding(demo.root, key), ...filesHolding(recording, key)]).toEqual([]);
    }
    const seen = readFileSync(join(demo.stage, 'seen'), 'utf8');
    expect(seen).toContain(keys.DEPLOY_TOKEN);
    expect(seen).not.toContain(keys.OPENAI_API_KEY);
  });
});
