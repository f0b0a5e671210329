import { basename } from 'node:path';
import { fenced, fillDocument } from '../../system/markdown.ts';
import { renderBrief, renderContext } from './documents/brief.ts';
import { type Pipeline, planOf } from './state.ts';

const SECTIONS_FOLDER = '.planning/sections';
const INDEX_FILE = `${SECTIONS_FOLDER}/index.md`;

const TABLE_HEAD = ['| section | kind | depends on | status | commit |', '|---|---|---|---|---|'];

/** Writes one self-contained file per section. No model is called. */
export function split(pipeline: Pipeline): void {
  const { session, commands, data } = pipeline;
  const planned = new Set(planOf(pipeline).sections.map(({ name }) => name));
  const current = new Set([
    session.documents.placeOf(INDEX_FILE),
    ...data.sections.map(({ id }) => pathOf(pipeline, id)),
  ]);
  const stale = session.documents.paths.filter((path) => path.startsWith(`${SECTIONS_FOLDER}/`) && !current.has(path));
  for (const path of stale) session.documents.remove(path);
  const shared = { context: renderContext(pipeline), test_command: fenced(commands.description, 'sh') };
  for (const section of data.sections.filter(({ name }) => planned.has(name))) {
    session.writeDocument(
      pathOf(pipeline, section.id),
      fillDocument('section-file', { brief: renderBrief(pipeline, section), ...shared }),
    );
  }
  saveIndex(pipeline);
}

export function saveIndex(pipeline: Pipeline): void {
  const planned = new Map(planOf(pipeline).sections.map((section) => [section.name, section]));
  const rows = pipeline.data.sections.map(({ id, name, status, commit }) => {
    const { kind = '', depends_on = [] } = planned.get(name) ?? {};
    return `| [${id}](${basename(pathOf(pipeline, id))}) | ${kind} | ${depends_on.join(', ')} | ${status} | ${commit?.slice(0, 7) ?? ''} |`;
  });
  pipeline.session.writeDocument(INDEX_FILE, fillDocument('index', { table: [...TABLE_HEAD, ...rows].join('\n') }));
}

function pathOf({ session }: Pipeline, id: string): string {
  return session.documents.placeOf(`${SECTIONS_FOLDER}/${id}.md`);
}
