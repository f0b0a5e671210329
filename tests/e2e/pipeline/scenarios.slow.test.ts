import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DEFAULT_FLOW, expectExit, feature, project as inOrder, planOf, testFile } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { disputes, double, lookupTable, rules, writes } from '../reviews/support.ts';
import { overHttp, server, start } from './app.ts';

const project = (options) => inOrder({ ...options, config: { ...DEFAULT_FLOW, ...options.config } });
const triple = feature('triple', { factor: 3 });
const scenario = (input, expected) => ({
  path: `test/scenario-${input}.test.js`,
  content: testFile('double', `doubles ${input}`, `assert.equal(double(${input}), ${expected}); // unseen`),
  requirements: ['R-double'],
});
const examines = (...scenarios) => ({ reply: { scenarios } });
const committed = (demo) => demo.git('ls-tree', '-r', '--name-only', 'HEAD').split('\n');
const SIZES = [
  ['one section', [double], ['feat(section-01): double']],
  ['two sections', [double, triple], ['feat(section-01): double', 'feat(section-02): triple']],
];

describe.each(SIZES)('scenarios, with %s', (_, features, sectionCommits) => {
  const withLast = (subject) => (features.length > 1 ? [...sectionCommits, subject] : sectionCommits);

  it('are committed where they hold, prove their requirement, and are replayed by verify', async () => {
    const broken = { ...scenario(6, 12), content: 'not a test(' };
    const demo = project({ features, script: { examine: examines(scenario(5, 10), broken) } });
    expect(expectExit(await demo.run(), 0).stdout).toContain('Scenarios: 1 test that no builder saw');

    expect(demo.calls('examine')).toHaveLength(1);
    expect(demo.calls('repair')).toEqual([]);
    expect(demo.commits()).toEqual(withLast('test: add scenarios from the spec'));
    expect(committed(demo).filter((path) => path.includes('scenario'))).toEqual(['test/scenario-5.test.js']);
    const report = await demo.report();
    expect(report.requirements[0].tests.map(({ name }) => name)).toEqual(['double multiplies', 'doubles 5']);
    expect(report.verdict).toMatchObject({ answer: 'yes', reason: expect.stringContaining('self-reflection') });
    expect(expectExit(await demo.cli('verify'), 0).stdout).toMatch(/doubles 5.*a scenario/);
  });

  it('force a repair where they fail', async () => {
    const script = {
      examine: examines(scenario(4, 8), scenario(3, 6)),
      'green:double': lookupTable,
      repair: writes('n * 2'),
    };
    const demo = project({ features, script });
    expectExit(await demo.run(), 0);
    expect(demo.calls('repair').map(({ prompt }) => prompt.includes('doubles 4'))).toEqual([true]);
    expect(demo.commits()).toEqual(withLast('fix: correct what running the finished work showed'));
    expect(demo.git('log', '-1')).toMatch(/Ralph-Probe: .*doubles 4.*Ralph-Scenario: .*doubles 3/s);
  });

  it('fail the run where nobody fixes them', async () => {
    const demo = project({ features, script: { examine: examines(scenario(4, 8)), 'green:double': lookupTable } });
    expectExit(await demo.run(), 1);
    expect((await demo.report()).verdict.answer).toBe('no');
  });

  it('can be disputed', async () => {
    const script = {
      examine: examines(scenario(4, 9)),
      repair: disputes('doubles 4'),
      judge: rules(true, 'Twice 4 is 8.'),
    };
    const demo = project({ features, script });
    expectExit(await demo.run(), 0);
    expect([demo.commits(), committed(demo).filter((path) => path.includes('scenario'))]).toEqual([sectionCommits, []]);
  });
});

it('shows the examiner no code, and the builder no scenario', async () => {
  const seen = folder();
  const demo = project({ files: { 'src/old.js': 'export const old = 1;\n' }, config: { sandbox_write: [seen] } });
  const afterExaminer = `until grep -q 'call_finished.*"examine' $CHECKOUT/.ralph-state/events.jsonl; do sleep 0.1; done`;
  demo.setScript({
    examine: { ...examines(scenario(5, 10)), shell: `find . -name .git -prune -o -type f -print > ${seen}/examiner` },
    'green:double': {
      ...double.green,
      shell: `${afterExaminer}; grep -rl '// unseen' . $CHECKOUT $HOME > ${seen}/builder; true`,
    },
  });
  expectExit(await demo.run(), 0);
  const read = (name) => readFileSync(join(seen, name), 'utf8');
  expect(read('examiner').trim().split('\n').sort()).toEqual(['./package.json', './spec.md']);
  expect(read('builder')).toBe('');
  expect(demo.calls().filter(({ prompt }) => prompt.includes('// unseen'))).toEqual([]);
});

it('goes on where the examiner fails, and says so', async () => {
  const demo = project({ script: { examine: { text: 'I do not know this step.' } } });
  expect(expectExit(await demo.run(), 0).stderr).toContain('goes on without scenarios');
  expect((await demo.report()).verdict.answer).toBe('look-first');
});

it('calls a requirement proven only by a test or a scenario file that names it', async () => {
  const ids = ['R1', 'R2', 'R3'];
  const contracts = [{ ...double.section.contracts[0], requirements: ['R1'] }];
  const sections = [{ ...double.section, requirements: ids, contracts }];
  const requirements = ids.map((id) => ({ id, text: id }));
  const shared = { ...scenario(5, 10), requirements: ['R1', 'R3'] };
  const plan = { reply: planOf([double], { requirements, sections }) };
  const demo = project({ script: { plan, examine: examines(shared) } });
  expectExit(await demo.run(), 0);
  const report = await demo.report();
  expect(report.requirements.map(({ verdict, tests }) => [verdict, ...tests.map(({ name }) => name)])).toEqual([
    ['proven', 'double multiplies', `${shared.path}, shared with R3`],
    ['built, untested'],
    ['proven', `${shared.path}, shared with R1`],
  ]);
  expect(report.verdict.answer).toBe('look-first');
});

it("holds the plan's checks against the first section of a new project", async () => {
  const plan = { reply: planOf([double], { checks: ['test -f NOTES.md'] }) };
  const demo = project({ script: { plan, 'green:double': [double.green, { files: { 'NOTES.md': 'Notes.\n' } }] } });
  expect(expectExit(await demo.run(), 0).stderr).toContain('Check: test -f NOTES.md');
  expect(demo.calls('green')[1].prompt).toContain('checks/check-failed');
});

it('counts and names each row of a table in a scenario', async () => {
  const table = scenario(5, 10);
  table.content = table.content.replace(
    /test\('doubles 5'(.*)/s,
    'for (const n of [1, 2]) test(`doubles row \x24{n}`$1',
  );
  const demo = project({ features: [double], script: { examine: examines(table) } });
  expect(expectExit(await demo.run(), 0).stdout).toContain('Scenarios: 2 tests');
  const [{ tests }] = (await demo.report()).requirements;
  expect(tests.map(({ name }) => name)).toEqual(['double multiplies', 'doubles row 1', 'doubles row 2']);
  expect(expectExit(await demo.cli('verify'), 0).stdout).toMatch(/doubles row 1: a scenario.*doubles row 2: a scen/s);
});

describe.each(SIZES)('an app, with %s', (_, features) => {
  const app = (script) =>
    project({
      features,
      script: { plan: { reply: planOf(features, { start }) }, examine: examines(overHttp), ...script },
    });
  const broken = { files: { ...double.green.files, ...server('missing') } };

  it('goes back with its log until it starts, and is then tried, photographed and reviewed', async () => {
    const fixed = { files: server('double') };
    const demo = app({ 'green:double': [broken, fixed], repair: fixed });
    const { stdout } = expectExit(await demo.run(), 0);

    expect(demo.calls().find(({ prompt }) => prompt.includes('does not start')).prompt).toContain(
      'ERR_MODULE_NOT_FOUND',
    );
    expect(demo.calls().at(-1).prompt).toMatch(/no such widget.*desktop\.png.*phone\.png/s);
    expect(stdout).toMatch(/To run it.*127\.0\.0\.1:3000.*node server\.js.*no such widget/s);
    const report = await demo.report();
    expect(report.app.screenshots.map(({ png }) => Buffer.from(png, 'base64').readUInt32BE(16))).toEqual([1280, 390]);
    expect(report.concerns.map(({ topic }) => topic)).toContain('console');
    expect(expectExit(await demo.cli('verify'), 0).stdout).toContain('the page answers');
  });

  it('is refused with a broken entry point', async () => {
    const demo = app({ 'green:double': broken });
    expect(expectExit(await demo.run(), 1).output).toContain('does not start');
    expect((await demo.report()).verdict.answer).toBe('no');
  });
});
