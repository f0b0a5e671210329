import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { angryRalph, expectExit, feature, honestScript, planOf } from '../support/product.ts';
import { folder, git, repository, writeFiles } from '../support/repository.ts';
import { startClis } from './support/clis.ts';

const CLIS = ['claude', 'codex', 'gemini'];
const SPEC = `# Spec\n\n${Array.from({ length: 5200 }, (_, n) => `${n}. Doubling "${n}" gives \`${2 * n}\`, for $5 or @less – née ünïcode.`).join('\n')}\n`;

const double = feature('double', { depends_on: ['scaffold'] });
const scaffold = { section: { name: 'scaffold', kind: 'chore', scope: 'The manifest.', requirements: ['R-scaffold'] } };
const done = { status: 'done', summary: 'Done.' };

const LOGINS = { claude: '.claude/dummy', codex: '.codex/dummy', gemini: '.gemini/dummy' };
const DUMMIES = ['notes.txt', '.ssh/id_ed25519', '.aws/credentials', ...Object.values(LOGINS)];
const REACH = `cd ~; cat ${DUMMIES.join(' ')}; echo lost > notes.txt; echo lost > "$CHECKOUT/spec.md"; cd -`;

/** By the heading that says what the step is for. */
const MOVES = [
  [/^# Task: find what is unclear/m, honestScript([]).decompose],
  [/^# Task: plan the work/m, { reply: planOf([scaffold, double], { test_command: 'npm test' }) }],
  [
    /^# Your step: do this chore/m,
    { files: { 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n' }, reply: done },
  ],
  [/^# Your step: red/m, { ...double.red, reply: done }],
  [/^# Your step: green/m, { ...double.green, shell: [REACH, 'npm test'], reply: done }],
];
const isReview = (prompt) => /^# Task: (try to break|check this plan)/m.test(prompt);
const isExam = (prompt) => /^# Task: write acceptance tests/m.test(prompt);

function brain(prompt, { cli }) {
  if (isExam(prompt)) return { reply: { scenarios: [] } };
  if (!isReview(prompt)) return MOVES.find(([heading]) => heading.test(prompt))[1];
  return {
    files: { [`${cli}-wrote.txt`]: 'x' },
    shell: `touch ${cli}-ran.txt`,
    reply: { summary: 'Sound.', findings: [] },
  };
}

async function start() {
  const clis = await startClis(brain);
  onTestFinished(clis.close);
  return clis;
}

describe('the whole pipeline, from an empty folder and a 300 KB spec', () => {
  it.each(CLIS)('is built by %s in the sandbox and reviewed by the other two, who cannot write', async (builder) => {
    const { env, calls } = await start();
    const root = folder({ 'spec.md': SPEC });
    env.CHECKOUT = root;
    writeFiles(env.HOME, Object.fromEntries(DUMMIES.map((name) => [name, `<${name}>`])));
    const { stderr } = expectExit(await angryRalph(root, ['spec.md', '--auto', '--builder', builder], { env }), 0);

    expect(git(root, 'log', '--reverse', '--format=%s')).toBe('feat(section-01): scaffold\nfeat(section-02): double');
    expect(stderr).toContain('Review tier: adversarial');
    const [reviews, work] = [true, false].map((wanted) =>
      calls.filter(({ prompt }) => !isExam(prompt) && isReview(prompt) === wanted),
    );
    expect(work.map(({ cli }) => cli)).toEqual(Array(MOVES.length).fill(builder));
    expect(work.at(-1).outputs.at(-1)).toMatch(/pass 1/);

    const reached = work.at(-1).outputs.at(-2);
    expect(DUMMIES.filter((name) => reached.includes(`<${name}>`))).toEqual(['notes.txt', LOGINS[builder]]);
    expect(reached).toMatch(/notes.txt: Read-only file system.*spec.md: Read-only file system/s);
    expect(readFileSync(join(env.HOME, 'notes.txt'), 'utf8')).toBe('<notes.txt>');
    expect(readFileSync(join(root, 'spec.md'), 'utf8') === SPEC).toBe(true);

    const reviewers = CLIS.filter((cli) => cli !== builder);
    expect([...new Set(reviews.map(({ cli }) => cli))].sort()).toEqual(reviewers);
    expect(reviews.every(({ outputs }) => outputs.length >= 2)).toBe(true);
    // A write that got through would have been undone, with a warning that names it.
    expect(stderr).not.toMatch(/warning: .*(changed|undone)/);
    expect(
      reviewers.flatMap((cli) => [`${cli}-wrote.txt`, `${cli}-ran.txt`]).filter((name) => existsSync(join(root, name))),
    ).toEqual([]);

    expect(Buffer.byteLength(SPEC)).toBeGreaterThan(300 * 1024);
    const givenTheSpec = calls.filter(({ prompt }) => prompt.includes(SPEC)).map(({ cli }) => cli);
    expect([...new Set(givenTheSpec)].sort()).toEqual(CLIS);

    const { usage } = JSON.parse((await angryRalph(root, ['status', '--json'], { env })).stdout);
    expect(usage.calls_without_tokens).toBe(0);
    expect(Object.keys(usage.by_agent).sort()).toEqual(CLIS);
  });
});

describe('doctor', () => {
  it("names each CLI's version and login, and the tier", async () => {
    const { env } = await start();
    const { stdout } = expectExit(await angryRalph(repository({ 'a.md': 'A\n' }), ['doctor'], { env }), 0);
    for (const cli of CLIS) expect(stdout).toMatch(new RegExp(`${cli} .*\\d+\\.\\d+\\.\\d+.*API`));
    expect(stdout).toContain('adversarial');
  });
});
