import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readTextFile } from '../system/decode.ts';
import { UsageError } from '../system/errors.ts';
import { listFolder } from '../system/files.ts';
import { fillTemplate, type TemplateValues } from '../system/markdown.ts';
import { packagePath } from '../system/package.ts';

export const OVERRIDES_FOLDER = '.angry-ralph/prompts';

/** What models are told. A project's overrides are read once, before any agent has had the chance to edit them. */
export class Prompts {
  readonly overrides = new Map<string, string>();

  constructor(root: string) {
    const known = listFolder(packagePath('prompts'));
    for (const file of listFolder(join(root, OVERRIDES_FOLDER)).filter((name) => name.endsWith('.md'))) {
      if (known.includes(file)) {
        this.overrides.set(file, readTextFile(join(root, OVERRIDES_FOLDER, file), { label: 'prompt' }));
      } else if (file !== 'README.md') {
        throw new UsageError(
          `${OVERRIDES_FOLDER}/${file} overrides no prompt.`,
          `Name it after one of: ${known.join(', ')}.`,
        );
      }
    }
  }

  render(name: string, values: TemplateValues = {}): string {
    const template = this.overrides.get(`${name}.md`) ?? readFileSync(packagePath('prompts', `${name}.md`), 'utf8');
    return fillTemplate(template, values);
  }
}
