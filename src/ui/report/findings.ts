import { blockingFindings, describeFindingStatus, type Finding, openFindings } from '../../reviewers/findings.ts';
import type { FindingReport } from './model.ts';

export function reportFinding(where: string, finding: Finding): FindingReport {
  const { id, severity, title, detail, file, line, sources, decision, probe } = finding;
  const remarks = [
    ...(probe ? [`The test ${probe.path} showed it: ${probe.message}`] : []),
    ...(decision ? [`The builder answered "${decision.action}": ${decision.reason}`] : []),
  ];
  const told = { id, severity, title, detail, file, line, sources };
  return { ...told, where, fate: describeFindingStatus(finding), standing: standingOf(finding), remarks };
}

function standingOf(finding: Finding): FindingReport['standing'] {
  if (blockingFindings([finding]).length > 0) return 'blocking';
  if (openFindings([finding]).length > 0) return 'open';
  if (finding.status === 'overruled') return 'overruled';
  return describeFindingStatus(finding) === 'dismissed' ? 'dismissed' : 'settled';
}
