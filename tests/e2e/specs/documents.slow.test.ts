import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { docx, PICTURE, paragraph, png } from '../../plan/document-fixtures.ts';
import { angryRalph, expectExit, feature, honestScript, planOf, project } from '../../support/product.ts';
import { folder, writeFiles } from '../../support/repository.ts';

const double = feature('double', { requirements: ['FR-001'] });
const planWith = (requirements = []) => ({ reply: planOf([double], { requirements }) });

it('hands the builder the pictures and linked files of a spec outside the repository', async () => {
  const picture = Buffer.concat([png(), Buffer.alloc(450_000)]);
  const outside = folder({
    'PRD.md': `- FR\\-001: Doubles, as in [the rules](rules.txt).\n\n![][image1]\n\n[image1]: <data:image/png;base64,${picture.toString('base64')}>\n`,
    'rules.txt': 'Twice.\n',
  });
  const demo = project({ features: [double] });
  const shell = `sed -n 's/^- .* (of .*): //p' "$ANGRY_RALPH_PROMPT_FILE" | xargs cat > ${demo.stage}/seen`;
  demo.setScript({ plan: planWith(), 'green:double': { ...honestScript([double])['green:double'], shell } });
  const { stderr } = expectExit(await demo.cli(join(outside, 'PRD.md'), '--auto'), 0);

  expect(readFileSync(join(demo.stage, 'seen')).equals(Buffer.concat([picture, Buffer.from('Twice.\n')]))).toBe(true);
  expect(Math.max(...demo.calls().map(({ prompt }) => prompt.length))).toBeLessThan(30_000);
  expect(stderr).toContain('PRD.md, with 2 files to go beside the prompt: 1 open, 0 done.');
  const events = demo.read('.ralph-state/events.jsonl');
  expect(events.split('call_started')[0]).toContain('1 open, 0 done');

  // The work itself may change a file that the spec links to.
  const calls = demo.calls().length;
  writeFiles(outside, { 'rules.txt': 'Twice over.\n' });
  expect((await demo.status()).spec_edited).toBe(false);
  expectExit(await demo.cli('resume', '--auto'), 0);
  expect(demo.calls()).toHaveLength(calls);
});

it('plans from a Word file, named or piped, and notices when it changes', async () => {
  const bytes = await docx(paragraph('FR-001: Doubles.'), PICTURE);
  const demo = project({ files: { 'docs/PRD.docx': bytes }, script: { plan: planWith() } });
  expectExit(await demo.cli('architect', 'docs'), 0);
  expect((await demo.status()).spec_edited).toBe(false);
  demo.write({ 'docs/PRD.docx': await docx(paragraph('FR-001: Triples.')) });
  expect((await demo.status()).spec_edited).toBe(true);

  expectExit(await angryRalph(demo.root, ['architect', '-', '--fresh'], { env: demo.env, input: bytes }), 0);
  expect(demo.calls('plan')).toHaveLength(2);
  for (const { prompt } of demo.calls('plan'))
    expect(prompt).toMatch(/FR-001: Doubles\.[\s\S]*files\/1-picture-\w+\.png/);
});

it('builds nothing that the spec or the planner defers, and shows both', async () => {
  const spec = '- FR-001: Doubles.\n- FR-002: Triples, vielleicht später.\n\n## Out of scope\n\n- FR-003: Halves.\n';
  const plan = planWith([{ id: 'FR-002', text: 'Deferred: "vielleicht später".' }]);
  const demo = project({ features: [double], files: { 'spec.md': spec }, script: { plan } });
  const { stdout, stderr } = expectExit(await demo.run(), 0);
  expect(stderr).toContain('Read spec.md: 2 open, 0 done, 1 out of scope (FR-003).');
  expect(demo.calls('plan')).toHaveLength(1);
  const report = expectExit(await demo.cli('report', '--markdown'), 0).stdout;
  for (const text of [stdout, report]) {
    expect(text).toMatch(/Deferred by the planner[^#]*FR-002.*vielleicht später/);
    expect(text).toMatch(/Not asked for now, by the spec[^#]*FR-003.*out of scope/);
  }
  expect(report).not.toContain('not built');
});
