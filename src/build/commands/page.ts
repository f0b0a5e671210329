import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from '../../system/files.ts';
import { packagePath } from '../../system/package.ts';
import { describeOutput } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';
import { which } from '../../system/which.ts';
import type { RunningApp } from './app.ts';
import type { ShellOptions } from './shell-options.ts';

const BROWSERS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
];
const DEADLINE_MS = 90_000;
const MAX_ERRORS = 20;

const pageSchema = z.object({
  screenshots: z.array(z.object({ name: z.enum(['desktop', 'phone']), png: z.base64() })),
  errors: z.array(z.string()),
});

/** An app's first page, as a browser saw it. `problem` says why there are no screenshots. */
export type Page = z.output<typeof pageSchema> & { problem?: string };

export async function capturePage(
  { root, exec, env, signal, mask }: ShellOptions,
  { url }: RunningApp,
  tempFolder: string,
): Promise<Page> {
  const browser = BROWSERS.map((name) => which(name, env, root)).find(Boolean);
  if (!browser) return { screenshots: [], errors: [], problem: 'Chromium is not installed.' };
  const folder = mkdtempSync(join(tempFolder, 'page-'));
  try {
    const file = join(folder, 'page.json');
    const args = [packagePath('runtime', 'screenshots.cjs'), browser, url, folder, file];
    const result = await exec({ command: process.execPath, args, cwd: root, env, signal, deadlineMs: DEADLINE_MS });
    const page = pageSchema.safeParse(readJson(file)).data;
    if (!page) return { screenshots: [], errors: [], problem: `Chromium failed. ${describeOutput(result)}` };
    return { ...page, errors: page.errors.slice(0, MAX_ERRORS).map((error) => oneLine(mask(error), 400)) };
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
