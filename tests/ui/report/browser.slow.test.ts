import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findChromium, launchChromium } from '../../../scripts/chromium.mjs';
import { renderPage } from '../../../src/ui/report/html/page.ts';
import { folder } from '../../support/repository.ts';
import { overflowOf, PHONE, visit } from './browser.ts';
import { enlarged, eventfulRun, MARKUP, reportOf } from './runs.ts';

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

  const saved = (text) => join(folder({ 'report.html': text }), 'report.html');
  const unfold = (page) => page.$$eval('details', (folds) => folds.map((fold) => fold.toggleAttribute('open', true)));

  it('loads nothing, runs nothing, and shows outside text as text', async () => {
    const { page, trouble } = await visit(browser, file);
    await unfold(page);
    for (const part of ['h1', '#answer', '#sections', '#requirements', '#refused', '#findings', '#warnings'])
      expect(await page.innerText(part)).toContain(MARKUP);
    expect(await page.locator('img, script, a:not([href^="#"])').count()).toBe(0);
    expect(trouble).toEqual([]);
  });

  it.each(['light', 'dark'])('has text that can be read, in %s', async (colorScheme) => {
    const { page } = await visit(browser, file, { colorScheme });
    await unfold(page);
    const { pageLuminance, leastContrast } = await page.evaluate(measureColours);
    expect(pageLuminance > 0.5).toBe(colorScheme === 'light');
    expect(leastContrast).toBeGreaterThanOrEqual(4.5);
  });

  it("fits a phone's width, also unfolded and with 200 sections", async () => {
    for (const path of [file, saved(renderPage(enlarged(report, 200)))]) {
      const { page } = await visit(browser, path, { viewport: PHONE });
      expect(await overflowOf(page)).toBe(0);
      await unfold(page);
      expect(await overflowOf(page)).toBe(0);
      expect(await page.locator('.node:visible').count()).toBe(path === file ? 3 : 200);
    }
  });

  it("reloads under --watch, and keeps the reader's place", async () => {
    const path = saved(renderPage(report, { reloads: true }));
    const { page, trouble } = await visit(browser, path);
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
