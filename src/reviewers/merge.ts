import { hashOf } from '../system/hash.ts';
import { update } from '../system/update.ts';
import { addFinding, type Finding, isMoreSevere, openFindings, type RaisedFinding, type Review } from './findings.ts';
import { findSame, isSameTitle } from './similarity.ts';

interface Round {
  reviews: readonly Review[];
  absences: readonly { reviewer: string }[];
}

/** Merges one round into the findings. A finding closes when its reviewers have answered and none repeated it. */
export function mergeRound(earlier: readonly Finding[], round: Round, builder: string): Finding[] {
  const findings = earlier.map((finding) => ({ ...finding }));
  const raisedNow = new Map<Finding, Set<string>>();
  for (const review of round.reviews) {
    const { reviewer, reply } = review;
    for (const raised of reply.findings) {
      const candidates = findings.filter((finding) => !raisedNow.get(finding)?.has(reviewer));
      const finding = findSame(raised, candidates) ?? addFinding(findings, raised);
      if (finding.status === 'closed' && restsOnSettledProbes(raised, review, finding)) continue;
      if (raisedNow.has(finding)) update(finding, mergeDescriptions(finding, raised, reviewer));
      else update(finding, { ...raised, title: finding.title });
      raisedNow.set(finding, (raisedNow.get(finding) ?? new Set<string>()).add(reviewer));
      finding.sources = [...new Set([...finding.sources, reviewer])];
      if (finding.status === 'closed' || finding.status === 'passed-on')
        update(finding, { status: 'open', probe: undefined });
    }
  }
  for (const before of openFindings(earlier)) {
    const finding = findings[earlier.indexOf(before)] as Finding;
    if (!wasReviewedAgain(before, round, builder))
      finding.severity = (isMoreSevere(before, finding) ? before : finding).severity;
    else if (!raisedNow.has(finding) && !finding.probe) finding.status = 'closed';
  }
  return findings;
}

/** The finding that a reviewer means by this title, or by its id. */
export function findByTitle(findings: readonly Finding[], reviews: readonly Review[], title: string) {
  const hasTitle = (finding: RaisedFinding) => isSameTitle(finding.title, title);
  const raised = reviews.flatMap(({ reply }) => reply.findings).find(hasTitle);
  const meant = raised && findSame(raised, findings);
  return meant ?? findings.find((finding) => finding.id === title.trim() || hasTitle(finding));
}

export function digestOf({ content }: { content: string }): string {
  return hashOf(content.trim(), 12);
}

/** A probe that now passes, or that a judge has thrown out, cannot open its finding a second time. */
function restsOnSettledProbes(raised: RaisedFinding, { reply }: Review, { provenBy = [] }: Finding): boolean {
  const probes = reply.probes.filter(({ finding }) => finding && isSameTitle(finding, raised.title));
  return probes.length > 0 && probes.every((probe) => provenBy.includes(digestOf(probe)));
}

/** The builder may stand in for an absent reviewer to check a fix, but never to accept its own dismissal of a CRITICAL. */
function wasReviewedAgain(
  { sources, severity, decision }: Finding,
  { reviews, absences }: Round,
  builder: string,
): boolean {
  const isDisputed = severity === 'CRITICAL' && decision?.action === 'dismissed';
  const hasAlternative = !isDisputed && reviews.some(({ reviewer }) => reviewer === builder);
  return hasAlternative || !absences.some(({ reviewer }) => sources.includes(reviewer));
}

/** The match may be wrong, so the second reviewer's wording is kept too. */
function mergeDescriptions(finding: Finding, raised: RaisedFinding, reviewer: string) {
  const addsNothing = isSameTitle(finding.title, raised.title) && finding.detail.includes(raised.detail);
  const account = addsNothing ? '' : `\nIn the words of ${reviewer}: ${raised.title}. ${raised.detail}`;
  const { file, line } = finding.file ? finding : raised;
  const { severity } = isMoreSevere(raised, finding) ? raised : finding;
  return { severity, file, line, detail: `${finding.detail}${account}`.trim() };
}
