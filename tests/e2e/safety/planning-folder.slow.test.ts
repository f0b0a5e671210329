import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { buggy, SUBJECT, SYMPTOM } from '../bugs/support.ts';
import { after, mark, waitFor } from '../jobs/support.ts';
import { double, triple } from './support.ts';

const RULES = '.planning/.gitignore';
const INDEX = '.planning/sections/index.md';
const COMMITTED = {
  '.planning/ROADMAP.md': 'My roadmap.\n',
  [INDEX]: 'My index.\n',
  '.planning/reviews/final/unresolved.md': 'My worries.\n',
};
const UNTRACKED = {
  '.planning/reviews/mine.md': 'My review.\n',
  '.planning/sections/section-01-double.md': 'My section.\n',
};

const shown = (demo) => demo.git('status', '--porcelain', '-uall').split('\n').filter(Boolean);
const untracked = (files) => Object.keys(files).map((path) => `?? ${path}`);
const expectIntact = (demo, files) => expect(Object.keys(files).map(demo.read)).toEqual(Object.values(files));

describe('a .planning folder that the project uses too', () => {
  it.each([
    ['no .gitignore', {}],
    ['a .gitignore of its own', { [RULES]: '*.bak\n' }],
  ])('with %s has no file overwritten, moved or hidden, also by --fresh', async (_, rules) => {
    const demo = project({ files: { ...COMMITTED, ...rules } });
    demo.write(UNTRACKED);
    expect(expectExit(await demo.run(), 0).stderr).not.toContain('warning:');
    expect(demo.read('.planning/sections/index.angry-ralph.md')).toContain('(section-01-double.angry-ralph.md)');
    expect(shown(demo)).toEqual(untracked(UNTRACKED));

    const { stderr } = expectExit(await demo.cli('architect', 'spec.md', '--auto', '--fresh'), 0);
    const [, archive] = /archived in (\S+)\./.exec(stderr);
    expect(demo.has(`${archive}/documents/.planning/sections/index.angry-ralph.md`)).toBe(true);
    expectIntact(demo, { ...COMMITTED, ...rules, ...UNTRACKED });
    // The second has a name that the archived run used.
    const later = { '.planning/phases/01.md': '', '.planning/reviews/final/review-summary.md': '' };
    demo.write(later);
    expect(shown(demo)).toEqual(untracked({ ...later, ...UNTRACKED }));
  });

  it('keeps its questions.md, and ours is answered under another name', async () => {
    const blocked = { reply: { status: 'blocked', summary: 'Which rounding?' } };
    const files = { '.planning/questions.md': 'My questions.\n' };
    const demo = project({ files, script: { 'green:double': [blocked, double.green] } });
    const [, file] = /Answer in (\S+),/.exec(expectExit(await demo.run(), 3).stderr);
    demo.write({ [file]: `${demo.read(file)}Do not round.\n` });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('green').at(-1).prompt).toContain('Do not round.');
    expect([demo.has(file), shown(demo)]).toEqual([false, []]);
  });

  it('keeps its diagnosis files, which are not taken for edits of ours', async () => {
    const names = ['case-file', 'fix-report', 'hypotheses'];
    const files = Object.fromEntries(names.map((name) => [`.planning/diagnosis/${name}.md`, 'Private thoughts.\n']));
    const demo = buggy();
    demo.write(files);
    const [, list] = /wait for you in (\S+)\./.exec(expectExit(await demo.cli('diagnose', SYMPTOM), 3).stderr);
    demo.write({ [list]: demo.read(list).replace('Prices are rounded down', 'Cents are cut off') });
    expect(expectExit(await demo.cli('resume'), 0).output).toContain('fix-report.angry-ralph.md');
    expect(demo.calls('green')[0].prompt).toContain('Cents are cut off');
    expect(JSON.stringify(demo.calls())).not.toContain('Private thoughts');
    expectIntact(demo, files);
    expect([demo.commits(), shown(demo)]).toEqual([[SUBJECT], untracked(files)]);
  });

  it("does not have our new rules blamed on another job's agent", async () => {
    const script = {
      'green:double': after(`${mark('double')}; ${waitFor('reviewed')}`, double.green),
      'green:triple': after(waitFor('double'), triple.green),
      'review-section:triple': { shell: mark('reviewed') },
    };
    const demo = project({ features: [double, triple], files: { [RULES]: '*.bak\n' }, script });
    expect(expectExit(await demo.run('--jobs', '2'), 0).stderr).not.toContain('warning:');
    expect(shown(demo)).toEqual([]);
  });
});

describe('the rules in .planning/.gitignore', () => {
  it('replace the * of an older version, and still hide the documents of every run', async () => {
    const demo = project();
    expectExit(await demo.run(), 0);
    for (const target of ['plan', 'code']) expectExit(await demo.cli('review', target), 0);
    demo.write({ [RULES]: '*\n', '.planning/ROADMAP.md': '' });
    expectExit(await demo.cli('review', 'plan'), 0);
    expect(shown(demo)).toEqual(['?? .planning/ROADMAP.md']);
  });

  it.each([
    ['a * that was there before the first run', '*\n', (_) => '*\n'],
    ['a line that was added to ours', null, (rules) => `${rules}*.bak\n`],
  ])('keep %s', async (_, before, edit) => {
    const demo = project();
    demo.write({ [RULES]: before });
    expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
    demo.write({ [RULES]: edit(demo.read(RULES)) });
    expectExit(await demo.cli('execute', '--auto'), 0);
    expect([demo.read(RULES), shown(demo)]).toEqual(before ? [before, []] : ['*.bak\n', [`?? ${RULES}`]]);
  });

  it('tell our files from yours once the record is lost', async () => {
    const demo = project();
    expectExit(await demo.run(), 0);
    demo.write({ '.git/angry-ralph': null, '.planning/sections/mine.md': '' });
    expectExit(await demo.run('--fresh', '--max-calls', '1'), 4);
    expect(readdirSync(join(demo.root, '.planning/sections'))).toEqual(['mine.md']);
  });
});
