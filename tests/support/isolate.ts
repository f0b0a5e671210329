import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { isolatedEnvironment } from './environment.ts';

/** Only for installing packages, which needs the user's registry settings. Never for an agent CLI or the product. */
globalThis.machineEnvironment = { ...process.env };

// A short name, since the path of a socket below it may have only 107 bytes.
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ar-test-')));
const environment = isolatedEnvironment(folder);
for (const name of Object.keys(process.env).filter((key) => !key.startsWith('VITEST'))) delete process.env[name];
Object.assign(process.env, environment);

afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
