import { pathToFileURL } from 'node:url';

export const PHONE = { width: 360, height: 740 };
export const DESKTOP = { width: 1280, height: 800 };

/** `trouble` collects errors, dialogs and every request but the page's own. */
export async function visit(browser, path, options = {}) {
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

export const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
