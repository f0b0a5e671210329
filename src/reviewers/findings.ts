import type { FindingDecision, ReviewReply } from '../agents/replies.ts';
import { bullets } from '../system/markdown.ts';
import { oneLine } from '../system/text.ts';

const SEVERITIES = ['CRITICAL', 'WARNING', 'INFO'] as const;

export type RaisedFinding = ReviewReply['findings'][number];

export interface Finding extends RaisedFinding {
  /** `F1`, `F2`… within one review. */
  id: string;
  sources: string[];
  status: 'open' | 'closed' | 'refuted' | 'overruled';
  /** The builder's last word on it. */
  decision?: Omit<FindingDecision, 'finding'>;
  /** A reviewer's test that failed twice on it. While the finding is open, that test has not passed. */
  probe?: { path: string; message: string };
}

export interface Review {
  reviewer: string;
  reply: ReviewReply;
}

/** An INFO is recorded, and asks for nothing. */
export function openFindings(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ status, severity, probe }) => status === 'open' && (severity !== 'INFO' || probe));
}

export function blockingFindings(findings: readonly Finding[]): Finding[] {
  return openFindings(findings).filter(({ severity, probe }) => severity === 'CRITICAL' || probe);
}

/**
 * Folds one round into the list. A finding closes when its reviewers have spoken and none repeated it;
 * `speaksFor` says whether a reviewer, or a stand-in, has.
 */
export function mergeRound(
  earlier: readonly Finding[],
  reviews: readonly Review[],
  speaksFor: (reviewer: string) => boolean,
): Finding[] {
  const findings = earlier.map((finding) => ({ ...finding }));
  const raisedNow = new Map<Finding, Set<string>>();
  for (const { reviewer, reply } of reviews) {
    for (const raised of reply.findings) {
      const candidates = findings.filter((finding) => !raisedNow.get(finding)?.has(reviewer));
      const finding = findSame(raised, candidates) ?? addFinding(findings, raised);
      if (!raisedNow.has(finding) || isGraver(raised, finding))
        Object.assign(finding, raised, { title: finding.title });
      raisedNow.set(finding, (raisedNow.get(finding) ?? new Set<string>()).add(reviewer));
      finding.sources = [...new Set([...finding.sources, reviewer])];
      if (finding.status === 'closed') Object.assign(finding, { status: 'open', probe: undefined });
    }
  }
  for (const finding of openFindings(findings)) {
    if (!raisedNow.has(finding) && !finding.probe && finding.sources.every(speaksFor)) finding.status = 'closed';
  }
  return findings;
}

export function addFinding(findings: Finding[], raised: RaisedFinding, sources: string[] = []): Finding {
  const finding: Finding = { ...raised, id: `F${findings.length + 1}`, sources, status: 'open' };
  findings.push(finding);
  return finding;
}

/** The finding that a reviewer means by this title, or by its id. */
export function findByTitle(
  findings: readonly Finding[],
  reviews: readonly Review[],
  title: string,
): Finding | undefined {
  const hasTitle = (finding: RaisedFinding) => wordsOf(finding.title).join(' ') === wordsOf(title).join(' ');
  const raised = reviews.flatMap(({ reply }) => reply.findings).find(hasTitle);
  return raised
    ? findSame(raised, findings)
    : findings.find((finding) => finding.id === title.trim() || hasTitle(finding));
}

export function fateOf({ status, severity, decision, probe }: Finding): string {
  if (status === 'refuted') return 'refuted by a probe';
  if (status === 'overruled') return 'overruled by the user';
  if (status === 'closed' && probe) return 'confirmed by a probe, and fixed';
  if (status === 'closed') return decision && decision.action !== 'ask' ? decision.action : 'withdrawn';
  if (probe) return 'open, confirmed by a probe';
  if (severity === 'INFO') return 'noted';
  return decision?.action === 'dismissed' ? 'open, disputed' : 'open';
}

export function headlineOf({ id, severity, sources, title, file, line }: Finding): string {
  const place = file ? ` (${oneLine(file, 200)}${line ? `:${line}` : ''})` : '';
  return `${id} [${severity}] [${sources.join(', ')}] ${oneLine(title, 300)}${place}`;
}

export function renderFindings(findings: readonly Finding[]): string {
  return bullets(
    findings.map((finding) => {
      const { detail, probe, decision } = finding;
      return [
        headlineOf(finding),
        detail,
        probe && `The test ${probe.path} showed it: ${probe.message}`,
        decision && `The builder answered "${decision.action}": ${decision.reason}`,
        `Status: ${fateOf(finding)}.`,
      ]
        .filter(Boolean)
        .join('\n');
    }),
  );
}

function findSame(raised: RaisedFinding, candidates: readonly Finding[]): Finding | undefined {
  const scored = candidates.map((finding) => ({ finding, score: likeness(raised, finding) }));
  return scored.filter(({ score }) => score >= 1).sort((a, b) => b.score - a.score)[0]?.finding;
}

/** One or more means "the same": the closer the places, the less the titles need to share. */
function likeness(a: RaisedFinding, b: RaisedFinding): number {
  const [first, second] = [new Set(wordsOf(a.title)), new Set(wordsOf(b.title))];
  const shared = [...first].filter((word) => second.has(word)).length / new Set([...first, ...second]).size;
  if (a.file && b.file && a.file !== b.file) return 0;
  if (!a.file || !b.file) return shared / 0.8;
  return a.line && b.line && Math.abs(a.line - b.line) <= 1 ? shared / 0.3 : shared / 0.7;
}

function wordsOf(title: string): string[] {
  return (
    title
      .toLowerCase()
      .replace(/^\W*f\d+\b/, '')
      .match(/[\p{L}\p{N}]+/gu) ?? [title]
  );
}

function isGraver(a: RaisedFinding, b: RaisedFinding): boolean {
  return SEVERITIES.indexOf(a.severity) < SEVERITIES.indexOf(b.severity);
}
