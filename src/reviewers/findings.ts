import type { FindingDecision, ReviewReply } from '../agents/replies/index.ts';
import { bullets } from '../system/markdown.ts';
import { fileAndLine, oneLine } from '../system/text.ts';

const SEVERITIES = ['CRITICAL', 'WARNING', 'INFO'] as const;

export type RaisedFinding = ReviewReply['findings'][number];

export interface Finding extends RaisedFinding {
  /** `F1`, `F2`… within one review. */
  id: string;
  sources: string[];
  /** `passed-on`: a warning about the plan, which the builders of the sections concerned are given. */
  status: 'open' | 'closed' | 'refuted' | 'overruled' | 'passed-on';
  /** The builder's latest response. */
  decision?: Omit<FindingDecision, 'finding'>;
  /** A reviewer's test that failed twice on it. While the finding is open, that test has not passed. */
  probe?: { path: string; message: string };
  /** The digests of all the probes that have confirmed it. */
  provenBy?: string[];
}

export interface Review {
  reviewer: string;
  reply: ReviewReply;
}

/** The findings that need action. An INFO needs none unless a probe confirms it. */
export function openFindings(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ status, severity, probe }) => status === 'open' && (severity !== 'INFO' || probe));
}

export function blockingFindings(findings: readonly Finding[]): Finding[] {
  return openFindings(findings).filter(({ severity, probe }) => severity === 'CRITICAL' || probe);
}

export function addFinding(findings: Finding[], raised: RaisedFinding): Finding {
  const finding: Finding = { ...raised, id: `F${findings.length + 1}`, sources: [], status: 'open' };
  findings.push(finding);
  return finding;
}

/** Joins the findings of two reviews of the same work, and renumbers them. */
export function joinFindings(earlier: readonly Finding[] = [], later: readonly Finding[] = []): Finding[] {
  return [...earlier, ...later].map((finding, index) => ({ ...finding, id: `F${index + 1}` }));
}

export function describeFindingStatus({ status, severity, decision, probe }: Finding): string {
  if (status === 'refuted') return 'refuted by a probe';
  if (status === 'overruled') return 'overruled by the user';
  if (status === 'passed-on') return 'passed on to the builders';
  if (status === 'closed' && probe) return 'confirmed by a probe, and fixed';
  if (status === 'closed' && decision?.action === 'ask') return 'settled by an answer';
  if (status === 'closed') return decision?.action ?? 'not raised again';
  if (probe) return 'open, confirmed by a probe';
  if (severity === 'INFO') return 'noted';
  return decision?.action === 'dismissed' ? 'open, disputed' : 'open';
}

export function headlineOf(finding: Finding): string {
  const { id, severity, sources, title, file } = finding;
  const place = file ? ` (${oneLine(fileAndLine(finding), 200)})` : '';
  return `${id} [${severity}] [${sources.join(', ')}] ${oneLine(title, 300)}${place}`;
}

export function renderFindings(findings: readonly Finding[]): string {
  return bullets(
    findings.map((finding) => {
      const lines = [
        headlineOf(finding),
        finding.detail,
        ...remarksOn(finding),
        `Status: ${describeFindingStatus(finding)}.`,
      ];
      return lines.filter(Boolean).join('\n');
    }),
  );
}

export function isMoreSevere(a: RaisedFinding, b: RaisedFinding): boolean {
  return SEVERITIES.indexOf(a.severity) < SEVERITIES.indexOf(b.severity);
}

/** What a probe showed, and what the builder answered. */
export function remarksOn({ probe, decision }: Finding): string[] {
  const remarks = [];
  if (probe) remarks.push(`The test ${probe.path} showed it: ${probe.message}`);
  if (decision) remarks.push(`The builder answered "${decision.action}": ${decision.reason}`);
  return remarks;
}
