import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Flags } from '../../runs/run.ts';
import { type Options, resolveLocation } from '../input.ts';
import { readFlags } from './read.ts';
import { configSchema } from './schema.ts';

const PATH_FLAGS = ['config', 'record', 'replay'];

/** The options that are settings, by their configuration keys. Refuses a bad value before anything else happens. */
export function flagsOf(options: Options): Flags {
  const { cwd } = resolveLocation(options);
  const flags: Flags = {};
  for (const [name, value] of Object.entries(options)) {
    const key = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    if (key === 'config' || key in configSchema.shape)
      flags[key] = PATH_FLAGS.includes(key) ? resolve(cwd, String(value)) : value;
  }
  const exchange = typeof flags.exchange === 'string' && resolve(cwd, flags.exchange);
  if (exchange && existsSync(join(exchange, 'objects'))) flags.exchange = exchange;
  const { config: _file, ...settings } = flags;
  readFlags(settings);
  return flags;
}
