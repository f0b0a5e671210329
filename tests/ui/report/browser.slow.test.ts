import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findChromium, launchChromium } from '../../../scripts/chromium.mjs';
import { renderPage } from '../../../src/ui/report/html/page.ts';
import { angryRalph, expectExit } from '../../support/product.ts';
import { folder, git } from '../../support/repository.ts';
import { enlarged, eventfulRun, MARKUP, reportOf } from './runs.ts';

const PHONE = { width: 360, height: 740 };
const DESKTOP = { width: 1280, height: 800 };

if (!findChromium()) console.warn('Chromium is not on the PATH, so the report is not tested in a browser.');

describe.skipIf(!findChromium())('the report in Chromium', () => {
  let browser;
  let report;
  let file;
  beforeAll(async () => {
    browser = await launchChromium();
    report = await reportOf(await eventfulRun(`${MARKUP} ${'unbroken'.repeat(30)}`));
    ({ file } = report);
  });
  afterAll(() => browser?.close());

  /** `trouble` collects errors, dialogs and every request but the page's own. */
  async function visit(path, options = {}) {
    const page = await browser.newPage({ viewport: DESKTOP, ...options });
    page.setDefaultTimeout(300_000);
    const address = pathToFileURL(path).href;
    const trouble = [];
    page.on('request', (request) => request.url() !== address && trouble.push(request.url()));
    page.on('console', (message) => trouble.push(message.text()));
    for (const event of ['pageerror', 'dialog']) page.on(event, (what) => trouble.push(String(what)));
    await page.goto(address);
    return { page, trouble };
  }
  const saved = (text) => join(folder({ 'report.html': text }), 'report.html');
  const unfold = (page) => page.$$eval('details', (folds) => folds.map((fold) => fold.toggleAttribute('open', true)));
  const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

  it('loads nothing, runs nothing, and shows outside text as text', async () => {
    const { page, trouble } = await visit(file);
    await unfold(page);
    for (const part of ['h1', '#answer', '#sections', '#requirements', '#refused', '#findings', '#warnings'])
      expect(await page.innerText(part)).toContain(MARKUP);
    expect(await page.locator('img, script, a:not([href^="#"])').count()).toBe(0);
    expect(trouble).toEqual([]);
  });

  it("answers on the first screen of the demo's report, and leads from a requirement to its test", async () => {
    const { stdout } = expectExit(await angryRalph('.', [], { bin: 'scripts/demo.mjs' }), 0);
    const [, project] = /commits are in (.+)\n$/.exec(stdout);
    const demo = await reportOf({ cli: (...args) => angryRalph(project, args) });
    for (const viewport of [DESKTOP, PHONE]) {
      const { page, trouble } = await visit(demo.file, { viewport });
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
  });

  it.each(['light', 'dark'])('has text that can be read, in %s', async (colorScheme) => {
    const { page } = await visit(file, { colorScheme });
    await unfold(page);
    const { pageLuminance, leastContrast } = await page.evaluate(measureColours);
    expect(pageLuminance > 0.5).toBe(colorScheme === 'light');
    expect(leastContrast).toBeGreaterThanOrEqual(4.5);
  });

  it("fits a phone's width, also unfolded and with 200 sections", async () => {
    for (const path of [file, saved(renderPage(enlarged(report, 200)))]) {
      const { page } = await visit(path, { viewport: PHONE });
      expect(await overflowOf(page)).toBe(0);
      await unfold(page);
      expect(await overflowOf(page)).toBe(0);
      expect(await page.locator('.node:visible').count()).toBe(path === file ? 3 : 200);
    }
  });

  it("reloads under --watch, and keeps the reader's place", async () => {
    const path = saved(renderPage(report, { reloads: true }));
    const { page, trouble } = await visit(path);
    await page.click('#section-02-triple summary');
    const scrolled = await page.evaluate(() => scrollY);
    writeFileSync(path, renderPage({ ...report, run: { ...report.run, id: 'the-next' } }, { reloads: true }));
    await page.waitForFunction(
      (y) =>
        document.body?.textContent.includes('the-next') && document.querySelector('details[open]') && scrollY === y,
      scrolled,
    );
    expect(await page.locator('details[open]').allInnerTexts()).toEqual([expect.stringContaining('triple multiplies')]);
    expect(trouble).toEqual([]);
  });
});

/** Runs in the page. The contrast is WCAG's, of each text against all that is painted behind it. */
function measureColours() {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const luminanceOf = (layers) => {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const contrasts = [...document.querySelectorAll('body :not(svg *)')].filter(hasText).map((element) => {
    const pair = [behind(element), [getComputedStyle(element).color]].map((layers) => luminanceOf(layers) + 0.05);
    return Math.max(...pair) / Math.min(...pair);
  });
  return { pageLuminance: luminanceOf(behind(document.body)), leastContrast: Math.min(...contrasts) };
}
