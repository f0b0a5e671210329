import { join, relative } from 'node:path';
import type { ReplyOf } from '../../agents/replies/index.ts';
import { exists } from '../../system/entries.ts';
import { bullets, fenced, fillDocument } from '../../system/markdown.ts';
import { oneLine, shellQuote } from '../../system/text.ts';
import { type ImproverData, STAGES } from './state.ts';

const MAX_NAME_LENGTH = 50;

export function documentPaths({ cwd, name }: Pick<ImproverData, 'cwd' | 'name'>) {
  const folder = join(cwd, 'docs', 'prompt-improver-spec');
  return {
    folder,
    plan: join(folder, 'artifacts', 'implementation_plan.md'),
    task: join(folder, 'artifacts', 'task.md'),
    walkthrough: join(folder, 'artifacts', 'walkthrough.md'),
    draft: join(folder, 'final-prompts', `${name}-draft.md`),
    final: join(folder, 'final-prompts', `${name}.md`),
  };
}

/** The text inside `<user_prompt>` tags, with whatever stands around them. */
export function withoutTags(idea: string): string {
  return idea.replace(/<\/?user_prompt>/g, '').trim();
}

/** A file name made from a model's free text, which no earlier prompt has. */
export function freeName(cwd: string, candidates: readonly string[]): string {
  const slug = (candidate: string) =>
    (candidate.toLowerCase().match(/[a-z0-9]+/g) ?? [])
      .join('-')
      .slice(0, MAX_NAME_LENGTH)
      .replace(/(-draft|-)+$/, '');
  const stem = candidates.map(slug).find(Boolean) ?? 'prompt';
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    const { draft, final } = documentPaths({ cwd, name });
    if (!exists(draft) && !exists(final)) return name;
  }
}

export function renderPrompt(prompt: ReplyOf<'prompt-draft'>): string {
  return fillDocument('improved-prompt', {
    title: oneLine(prompt.title),
    objective: prompt.objective,
    criteria: bullets(prompt.acceptance_criteria),
    constraints: bullets(prompt.constraints),
    commands: fenced(prompt.validate_commands.join('\n'), 'sh'),
  });
}

export function renderTasks({ name, finished }: ImproverData): string {
  const boxes = STAGES.map((stage, index) => [stage, index < finished ? '[x]' : '[ ]']);
  return fillDocument('improver-task', { name, ...Object.fromEntries(boxes) });
}

/** The `work` command for the finished prompt, to be run in the folder `from`. */
export function workCommand(data: ImproverData, from: string): string {
  const commands = data.final?.validate_commands.filter((command) => command.trim() !== '') ?? [];
  const words = [
    ...(from === data.cwd ? [] : ['--cwd', data.cwd]),
    ...['--objective-file', relative(data.cwd, documentPaths(data).final)],
    ...commands.flatMap((command) => ['--validate-cmd', command]),
  ];
  return `angry-ralph work ${words.map(shellQuote).join(' ')}`;
}
