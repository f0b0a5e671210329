import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Flags } from '../../runs/run.ts';
import type { Settings } from '../../runs/settings.ts';
import { Stop } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { CONFIG_FILE } from '../../system/paths.ts';
import type { TestCommand } from '../../test-runners/types.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface SettingsSource {
  flags: Flags;
  resolveSettings(flags: Flags): Settings;
}

export interface GateSettings extends Settings {
  /** From a configuration that the base lacks. It counts only where the base shows no test command. */
  proposedTest?: TestCommand[];
  /** What is wrong with the configuration, before the change or after it. */
  notes: string[];
}

/** The project's configuration as the base has it, so that the change cannot waive a rule or swap the tests. */
export async function settingsAtBase(
  { options, folder }: Workspace,
  baseTree: string,
  { flags, resolveSettings }: SettingsSource,
): Promise<GateSettings> {
  const source = options.repository.git;
  const file = typeof flags.config === 'string' ? flags.config : join(source.root, CONFIG_FILE);
  if (!isInside(source.root, file)) return { ...resolveSettings(flags), notes: [] };
  const name = relative(source.root, file);
  const [content] = await source.readObjects([`${baseTree}:${name}`]);
  const config = join(folder, 'configuration-at-base');
  const resolveFrom = (text: Buffer | string) => {
    writeFileSync(config, text);
    return resolveSettings({ ...flags, config });
  };
  const trusted = content && settingsOrError(() => resolveFrom(content));
  if (trusted && !(trusted instanceof Stop)) {
    const changed = settingsOrError(() => resolveSettings(flags));
    return { ...trusted, notes: changed instanceof Stop ? [`${changed.message} ${changed.remedy}`] : [] };
  }

  // An unreadable configuration counts as empty, which waives nothing. Otherwise a change that fixes it could not be
  // judged.
  const { test: proposedTest, checks, setup, testTimeoutMs } = resolveSettings(flags);
  const defaults = resolveFrom('');
  const fault = trusted?.message.replace(config, `${name} at the base`);
  const notes = fault ? [`${fault} That file was left out, and its waivers with it.`] : [];
  return {
    ...defaults,
    proposedTest,
    setup,
    testTimeoutMs,
    checks: [...new Set([...defaults.checks, ...checks])],
    notes,
  };
}

function settingsOrError(resolve: () => Settings): Settings | Stop {
  try {
    return resolve();
  } catch (error) {
    if (error instanceof Stop) return error;
    throw error;
  }
}
