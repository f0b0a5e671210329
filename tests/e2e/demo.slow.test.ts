import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { findChromium, launchChromium } from '../../scripts/chromium.mjs';
import { angryRalph, expectExit } from '../support/product.ts';
import { folder, git } from '../support/repository.ts';
import { DESKTOP, overflowOf, PHONE, visit } from '../ui/report/browser.ts';
import { reportOf } from '../ui/report/runs.ts';

let stdout;
let project;
beforeAll(async () => {
  ({ stdout } = expectExit(await angryRalph('.', [], { bin: 'scripts/demo.mjs', env: { HOME: folder() } }), 0));
  [, project] = /the commits are in (.*)\n$/.exec(stdout);
});

it('the demo builds its example from the recording, with no git identity, and its commits verify', async () => {
  expect(stdout).toMatch(/are recorded, and no model is called\. Git, the tests and the gates are live/);
  expect(stdout).toContain('cy pays ana 35.00\nben pays ana 20.00\n');

  expect(git(project, 'log', '-1')).toMatch(/feat\(section-01\).*Ralph-Red-Green.*Ralph-Scenario/s);
  expectExit(await angryRalph(project, ['verify', `${git(project, 'rev-list', '--max-parents=0', 'HEAD')}..`]), 0);
});

it.skipIf(!findChromium())(
  "the demo's report answers on its first screen, and leads from a requirement to its test",
  async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const demo = await reportOf({ cli: (...args) => angryRalph(project, args) });
    for (const viewport of [DESKTOP, PHONE]) {
      const { page, trouble } = await visit(browser, demo.file, { viewport });
      expect(await page.innerText('.verdict h2')).toMatch(/^Yes/);
      const { y, height } = await page.locator('.verdict').boundingBox();
      expect(y + height).toBeLessThan(viewport.height);

      const requirement = page.locator('#requirements .row', { has: page.locator('summary > .badge.good') }).first();
      await requirement.locator('summary').first().click();
      const shown = await requirement.innerText();
      const [, commit] = /^section-\S+ ([0-9a-f]{7})$/m.exec(shown);
      expect(git(project, 'show', '--name-only', '--format=', commit)).toContain(/^Test: (\S+) > /m.exec(shown)[1]);
      expect([await overflowOf(page), trouble]).toEqual([0, []]);
    }
  },
);
