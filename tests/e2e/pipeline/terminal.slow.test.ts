import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, project } from '../../support/product.ts';
import { hasTmux, terminal } from '../../support/terminal.ts';

const AUTO = ['spec.md', '--auto'];
const COLOUR = new RegExp(`${String.fromCharCode(27)}\\[(2|3[0-7]|9[0-7])m`);
const double = feature('double');
const triple = feature('triple', { factor: 3 });
const asks = (questions) => ({ reply: { summary: 'Functions.', units: [{ name: 'all', scope: 'All.' }], questions } });

describe.skipIf(!hasTmux)('the live view', () => {
  it('shows phases, sections, the step and the latest action, and Ctrl-C gives the terminal back', async () => {
    const script = { 'green:triple': { shell: 'echo editing triple.js >&2', hang: true } };
    const tty = terminal(project({ features: [double, triple], script }), AUTO);
    const screen = await tty.sees(/editing triple\.js/);
    expect(screen).toMatch(/pipeline \d+s · 7 calls/);
    expect(screen).toMatch(/✔ split.*\n.*execute.*\n\s+✔ section-01-double [0-9a-f]{7}.*\n.*section-02-triple/);
    expect(screen).toMatch(/green: maker \d+s\n\s+editing triple\.js\n\s+◼ final review/);
    expect(tty.screen('-e')).toMatch(COLOUR);

    tty.press('C-c');
    const after = await tty.sees(/exit 130/);
    expect(after).toContain('angry-ralph resume');
    expect(after.match(/✔ split/g)).toHaveLength(1);
    expect(tty.isCursorVisible()).toBe(true);
  });

  it('stays within a small terminal, and has no colour under NO_COLOR', async () => {
    const features = Array.from({ length: 30 }, (_, index) => feature(`f${index}`));
    const demo = project({ features, script: { 'red:f1': { hang: true } } });
    const tty = terminal(demo, ['spec.md'], { rows: 20, variables: { NO_COLOR: '1' } });
    await tty.sees(/Build this plan/);
    expect(tty.screen('-e')).not.toMatch(COLOUR);
    tty.press('Enter');
    await demo.untilHanging();
    const screen = await tty.sees(/1 section landed\n.*section-02-f1.*\n.*red: maker/);
    expect(screen).toMatch(/◼ \d+ more\n\s+◼ final review/);
    expect(screen.match(/✔ split/g)).toHaveLength(1);
    expect(tty.screen('-e')).not.toMatch(COLOUR);
  });

  it('counts down to the end of a usage limit', async () => {
    const stderr = "You've hit your usage limit. Try again in 2 hours 5 minutes.";
    const tty = terminal(project({ script: { plan: { text: '', stderr, exit: 1 } } }), AUTO);
    const [first] = /2:0\d:\d\d left/.exec(await tty.sees(/waiting for maker 2:0\d:\d\d left\n.*usage limit/));
    await tty.sees(new RegExp(`maker (?!${first})2:0`));
  });
});

describe.skipIf(!hasTmux)('a person at the terminal', () => {
  it('is interviewed one question at a time, and may edit the plan before it is built', async () => {
    const questions = [
      { question: 'Which numbers?', options: ['Integers', 'Any'], assumption: 'Any' },
      { question: 'Which licence?', options: ['MIT', 'ISC'], assumption: 'MIT' },
    ];
    const demo = project({ script: { decompose: [asks(questions), asks([])] } });
    const tty = terminal(demo, ['spec.md'], { variables: { EDITOR: 'sed -i.bak s/Export/Publish/' } });
    expect(await tty.sees(/Which numbers\?[\s\S]*● Any/)).not.toContain('Which licence?');
    tty.press('Up', 'Enter');
    await tty.sees(/Which licence\?[\s\S]*Something else/);
    tty.press('Down', 'Down', 'Enter');
    await tty.sees(/Your answer/);
    tty.press('Apache, please', 'Enter');
    await tty.sees(/Edit it first/);
    expect(demo.steps()).toEqual(['decompose', 'decompose', 'plan']);
    tty.press('Down', 'Enter');
    await tty.sees(/Publish double[\s\S]*Stop here/);
    tty.press('Enter');

    await tty.sees(/exit 0/);
    expect(demo.calls('plan')[0].prompt).toMatch(/answered: Integers[\s\S]*answered: Apache, please/);
    expect(demo.calls('red')[0].prompt).toContain('Publish double(n)');
  });

  it('chooses at the cap between the errors, more tries and skipping', async () => {
    const wrong = (factor) => ({ files: { [double.source]: implementation('double', `n * ${factor}`) } });
    const demo = project({ script: { 'green:double': [wrong(5), wrong(7)] } });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    const tty = terminal(demo, ['execute', '--max-tdd-iterations', '1']);
    await tty.sees(/See the errors/);
    tty.press('Down', 'Enter');
    await tty.sees(/◇.*What now[\s\S]*15 !== 6[\s\S]*Skip it/);
    tty.press('Enter');
    await tty.sees(/21 !== 6[\s\S]*Skip it/);
    tty.press('Up', 'Enter');
    await tty.sees(/exit 1/);
    expect((await demo.status()).sections[0].status).toBe('skipped');
    expect(demo.calls('green')).toHaveLength(2);
  });

  it('is offered resume or fresh, and Ctrl-C at a question restores the terminal', async () => {
    const demo = project();
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    const { run } = await demo.status();
    const tty = terminal(demo, ['spec.md']);
    await tty.sees(/Resume it[\s\S]*start fresh/);
    tty.press('Down', 'Enter');
    await tty.sees(/Approve it/);
    expect((await demo.status()).run).not.toBe(run);
    tty.press('C-c');
    expect(await tty.sees(/exit 130/)).toMatch(/^icanon echo$/m);
    expect(tty.isCursorVisible()).toBe(true);
  });
});
