import type { ReplyOf } from '../../../agents/replies/index.ts';
import { digestOf } from '../../../reviewers/merge.ts';
import type { Panel } from '../../../reviewers/panel.ts';
import { type Claim, findSame, isSameTitle } from '../../../reviewers/similarity.ts';
import type { TestFile } from '../../../reviewers/try-test-file.ts';
import { bullets } from '../../../system/markdown.ts';
import { fileAndLine, oneLine } from '../../../system/text.ts';

/** If at least this many hypotheses are kept, one of them is a cause marked as not obvious. */
const ROOM_FOR_UNOBVIOUS = 3;

export type Verdict =
  | { kind: 'confirmed'; test: TestFile; message: string }
  | { kind: 'eliminated' }
  | { kind: 'undecided'; reason: string };

export interface Hypothesis {
  /** `H1`, `H2`… in the order of their rank. */
  id: string;
  title: string;
  /** The reviewers who proposed it. None where the user did. */
  sources: string[];
  /** Only one reviewer answered, so the sources are not worth showing. */
  hadOneReviewer?: boolean;
  /** The place, the mechanism and the evidence, in Markdown. */
  notes: string;
  tests: TestFile[];
  verdict?: Verdict;
  /** The builder has had its one try at a deciding test. */
  hadExperiment?: boolean;
}

type Proposed = ReplyOf<'hypothesize'>['hypotheses'][number];
type Proposal = Proposed & { reviewer: string; position: number };

interface Group extends Claim {
  proposals: Proposal[];
}

/** Merges the reviewers' causes, ranks them by agreement, then evidence, then their own order, and keeps the best. */
export function rankHypotheses(
  reviews: Panel<ReplyOf<'hypothesize'>>['reviews'],
  earlier: readonly Hypothesis[],
  limit: number,
): { kept: Hypothesis[]; leftOut: string[] } {
  const tried = new Set(earlier.flatMap(({ tests }) => tests.map(digestOf)));
  const isNew = ({ title, test }: Proposed) =>
    test ? !tried.has(digestOf(test)) : !earlier.some((other) => isSameTitle(other.title, title));
  const groups: Group[] = [];
  for (const { reviewer, reply } of reviews) {
    for (const [position, proposed] of reply.hypotheses.filter(isNew).entries()) {
      const proposal = { ...proposed, reviewer, position };
      const ofOthers = groups.filter(({ proposals }) => proposals.every((other) => other.reviewer !== reviewer));
      const same = findSame(proposal, ofOthers);
      if (same) same.proposals.push(proposal);
      else groups.push({ ...proposed, proposals: [proposal] });
    }
  }
  groups.sort(
    (a, b) => b.proposals.length - a.proposals.length || weightOf(b) - weightOf(a) || bestPosition(a) - bestPosition(b),
  );

  const kept = groups.slice(0, limit);
  const unobvious = groups.find(({ proposals }) => proposals.some((proposal) => proposal.unobvious));
  if (unobvious && limit >= ROOM_FOR_UNOBVIOUS && !kept.includes(unobvious)) kept.splice(-1, 1, unobvious);
  const first = nextNumber(earlier);
  const hadOneReviewer = new Set(reviews.map(({ reviewer }) => reviewer)).size === 1;
  return {
    kept: kept.map((group, index) => ({ ...asHypothesis(group, `H${first + index}`), hadOneReviewer })),
    leftOut: groups.filter((group) => !kept.includes(group)).map(({ title }) => oneLine(title, 100)),
  };
}

export function nextNumber(hypotheses: readonly Hypothesis[]): number {
  return Math.max(0, ...hypotheses.map(({ id }) => Number(id.slice(1)))) + 1;
}

/** Its verdict, and where it came from. */
export function describeStatus(hypothesis: Hypothesis): string {
  const verdict = describeVerdict(hypothesis);
  return hypothesis.hadOneReviewer ? verdict : `${verdict}; ${describeSources(hypothesis)}`;
}

function describeSources({ sources }: Hypothesis): string {
  if (sources.length === 0) return 'added by the user';
  return sources.length === 1 ? `seen only by ${sources[0]}` : `seen by ${sources.join(' and ')}`;
}

function describeVerdict({ verdict }: Hypothesis): string {
  if (!verdict) return 'not tested yet';
  if (verdict.kind === 'confirmed') return `confirmed, since ${verdict.test.path} fails`;
  return verdict.kind === 'eliminated'
    ? 'eliminated, since its test passes'
    : `undecided: ${oneLine(verdict.reason, 300).replace(/\.$/, '')}`;
}

export function describeHypothesis(hypothesis: Hypothesis): string {
  return `${hypothesis.id}: ${hypothesis.title} (${describeStatus(hypothesis)})`;
}

function weightOf({ proposals }: Group): number {
  return proposals.reduce(
    (sum, { evidence_for, evidence_against }) => sum + evidence_for.length - evidence_against.length,
    0,
  );
}

function bestPosition({ proposals }: Group): number {
  return Math.min(...proposals.map(({ position }) => position));
}

function asHypothesis(group: Group, id: string): Hypothesis {
  const { title, proposals } = group;
  const notes = proposals.flatMap(({ reviewer, explanation, unobvious, evidence_for, evidence_against, ...own }) => [
    `Why (${reviewer}${unobvious ? ', as the unobvious one' : ''}): ${isSameTitle(own.title, title) ? '' : `${own.title}. `}${explanation}`,
    ...evidence_for.map((evidence) => `For: ${evidence}`),
    ...evidence_against.map((evidence) => `Against: ${evidence}`),
  ]);
  const tests = proposals.flatMap(({ test }) => test ?? []);
  const lines = [...(group.file ? [`Where: ${fileAndLine(group)}`] : []), ...new Set(notes)];
  return {
    id,
    title: oneLine(title, 200),
    sources: [...new Set(proposals.map(({ reviewer }) => reviewer))],
    notes: bullets(lines.map((line) => oneLine(line))),
    tests: [...new Map(tests.map((test) => [digestOf(test), test])).values()],
  };
}
