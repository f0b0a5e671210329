import type { AttachedFile } from '../agents/port.ts';
import type { Prompts } from '../agents/prompts.ts';
import { bullets, fenced } from '../system/markdown.ts';
import type { ProjectCommands } from './commands/index.ts';

/** Screenshots and console errors of the running app, for the reviewer of the whole work. */
export async function showPage(
  commands: ProjectCommands,
  prompts: Prompts,
): Promise<{ text: string; files: AttachedFile[] } | undefined> {
  const served = await commands.tryApp({ capturesPage: true });
  const page = served.failure ? undefined : served.value;
  if (!page || page.problem) return undefined;
  return {
    text: prompts.render('page', { errors: fenced(bullets(page.errors) || 'None.') }),
    files: page.screenshots.map(({ name, png }) => ({
      name: `${name}.png`,
      origin: 'the first page',
      bytes: Buffer.from(png, 'base64'),
    })),
  };
}
