// Runs the demo, and photographs the top of its report for the README. Needs a build, and Chromium on the PATH.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { launchChromium } from './chromium.mjs';

const WIDTH = 1040;

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const node = (...args) => execFileSync(process.execPath, args, { encoding: 'utf8' });
const [, project] = /commits are in (.+)\n$/.exec(node('scripts/demo.mjs'));
const { file } = JSON.parse(node('dist/angry-ralph.js', 'report', '--json', '--cwd', project));

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 } });
await page.goto(pathToFileURL(file).href);
const { y, height } = await page.locator('#requirements .row').nth(3).boundingBox();
const clip = { x: 0, y: 0, width: WIDTH, height: y + height };
await page.screenshot({ path: 'docs/images/report.png', fullPage: true, clip });
await browser.close();
rmSync(dirname(project), { recursive: true });
