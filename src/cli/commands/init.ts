import { dirname, join, relative, resolve } from 'node:path';
import { CLI_NAMES } from '../../agents/adapters/registry.ts';
import { exists } from '../../system/entries.ts';
import { asStop, EXIT, UsageError } from '../../system/errors.ts';
import { writeAtomically, writeJson } from '../../system/files.ts';
import { CONFIG_FILE } from '../../system/paths.ts';
import { printable } from '../../system/text.ts';
import { findProject } from '../../test-runners/projects.ts';
import { printResult } from '../../ui/result.ts';
import { configJsonSchema } from '../config/json-schema.ts';
import { readUserConfig } from '../config/read.ts';
import type { Config } from '../config/schema.ts';
import { detect, renderStarterFile } from '../config/starter-file.ts';
import { type CommandInput, resolveLocation } from '../input.ts';

const SCHEMA_FILE = '.angry-ralph/schema.json';

export default function init({ options }: CommandInput): number {
  const { cwd, location } = resolveLocation(options);
  const project = findProject(location.root, cwd);
  // The commands of a file that --config names start at the root.
  const home = options.config ? location.root : join(location.root, project ?? '');
  const file = options.config ? resolve(cwd, options.config) : join(home, CONFIG_FILE);
  const schema = join(location.root, SCHEMA_FILE);
  const shown = (path: string) => relative(cwd, path);
  if (options.schema) {
    writeJson(schema, configJsonSchema());
    printResult(options, { schema }, `Wrote ${shown(schema)}.`);
    return EXIT.done;
  }
  if (exists(file) && !options.force) {
    throw new UsageError(
      `${shown(file)} exists already, and is left as it is.`,
      'Replace it with --force, or write only the schema for editors with --schema.',
    );
  }

  const own = ownConfig();
  const detected = detect(location.root, own, project, home);
  writeJson(schema, configJsonSchema());
  writeAtomically(file, renderStarterFile(detected, relative(dirname(file), schema)));
  const notes: Record<string, string | undefined> = {
    builder: own.builder && `${own.builder}, from your own configuration`,
    reviewers: own.reviewers
      ? `${own.reviewers.join(', ') || 'none'}, from your own configuration`
      : own.builder && 'left open',
  };
  const lines = Object.entries(detected).map(([key, value]) => {
    const shownValue = value ?? notes[key] ?? 'none found';
    const items = Array.isArray(shownValue) ? shownValue : [shownValue];
    const parts = items.map((item) => (typeof item === 'string' ? item : item.run));
    return `  ${key.padEnd(9)}  ${parts.join(', ')}`;
  });
  const next =
    (detected.builder ?? own.builder)
      ? 'Commit both. Check the set-up with `angry-ralph doctor`, then run `angry-ralph <spec>`.'
      : `A run needs a builder. Install one of ${CLI_NAMES.join(', ')}, or name your own in the file. Then check with \`angry-ralph doctor\`.`;
  const text = [`Wrote ${shown(file)}, and ${shown(schema)} for editors.`, '', ...lines, '', next].join('\n');
  printResult(options, { file, schema, detected }, text);
  return EXIT.done;
}

/** An error in the user's configuration only warns, so that the project still gets its file. */
function ownConfig(): Config {
  try {
    return readUserConfig();
  } catch (error) {
    process.stderr.write(printable(`warning: ${asStop(error).message}\n`));
    return {};
  }
}
