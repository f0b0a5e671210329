import type { SectionReport } from '../model.ts';
import { html, type Markup } from './markup.ts';

/**
 * The sections as `git log --graph` draws commits: one row each, with a rail from a section to all that depend on it.
 * Each row has its own slice of the drawing, so rows can unfold, and the graph grows down and never sideways.
 */

const MARGIN = 14;
const LANE_WIDTH = 18;
const MAX_LANES_WIDTH = 90;
const NODE_Y = 25;
/** Further than any row is tall: the slice clips it. */
const DOWN = 'V99999';

type Node = Pick<SectionReport, 'id' | 'dependsOn'>;

export interface Row<T> {
  section: T;
  lane: number;
  /** The lanes of its dependencies. */
  joins: number[];
  /** The lanes that go past it, untouched or not. */
  passing: number[];
  hasDependents: boolean;
}

/** Dependencies come first, and otherwise the plan's order holds. */
export function layOut<T extends Node>(sections: readonly T[]): Row<T>[] {
  const ordered = inDependencyOrder(sections);
  const lastUse = new Map(ordered.flatMap(({ id, dependsOn }) => dependsOn.map((other) => [other, id] as const)));
  const rails: (string | undefined)[] = [];
  return ordered.map((section) => {
    const joins = section.dependsOn.map((id) => rails.indexOf(id)).filter((lane) => lane !== -1);
    for (const lane of joins) if (lastUse.get(rails[lane] ?? '') === section.id) rails[lane] = undefined;
    const passing = rails.flatMap((id, lane) => (id ? lane : []));
    const ended = joins.filter((lane) => !rails[lane]);
    const lane = ended.length > 0 ? Math.min(...ended) : [...rails, undefined].indexOf(undefined);
    const hasDependents = lastUse.has(section.id);
    rails[lane] = hasDependents ? section.id : undefined;
    return { section, lane, joins, passing, hasDependents };
  });
}

/** One slice for each row. If there are very many lanes, they move closer together. */
export function drawGraph<T>(rows: readonly Row<T>[]): { width: number; slices: Markup[] } {
  const lastLane = Math.max(0, ...rows.map(({ lane }) => lane));
  const step = Math.min(LANE_WIDTH, MAX_LANES_WIDTH / (lastLane || 1));
  const xOf = (lane: number) => Math.round(MARGIN + lane * step);
  const width = xOf(lastLane) + MARGIN;
  const slices = rows.map(({ lane, joins, passing, hasDependents }) => {
    const x = xOf(lane);
    const strokes = [
      ...passing.map((other) => `M${xOf(other)} 0${DOWN}`),
      ...joins.map((other) => `M${xOf(other)} 0Q${xOf(other)} ${NODE_Y} ${x} ${NODE_Y}`),
      hasDependents ? `M${x} ${NODE_Y}${DOWN}` : '',
    ];
    return html`<svg class="rails" width="${width}" aria-hidden="true">
      <path d="${[...new Set(strokes)].join('')}"/><circle cx="${x}" cy="${NODE_Y}" r="6"/></svg>`;
  });
  return { width, slices };
}

function inDependencyOrder<T extends Node>(sections: readonly T[]): T[] {
  const byId = new Map(sections.map((section) => [section.id, section]));
  const seen = new Set<string>();
  const visit = (id: string): T[] => {
    const section = byId.get(id);
    if (!section || seen.has(id)) return [];
    seen.add(id);
    return [...section.dependsOn.flatMap(visit), section];
  };
  return sections.flatMap(({ id }) => visit(id));
}
