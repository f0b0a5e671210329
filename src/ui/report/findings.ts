import {
  blockingFindings,
  describeFindingStatus,
  type Finding,
  openFindings,
  remarksOn,
} from '../../reviewers/findings.ts';
import type { FindingReport } from './model.ts';

export function reportFinding(where: string, finding: Finding): FindingReport {
  const { id, severity, title, detail, file, line, sources } = finding;
  return {
    id,
    severity,
    title,
    detail,
    file,
    line,
    sources,
    where,
    fate: describeFindingStatus(finding),
    standing: standingOf(finding),
    remarks: remarksOn(finding),
  };
}

function standingOf(finding: Finding): FindingReport['standing'] {
  if (blockingFindings([finding]).length > 0) return 'blocking';
  if (openFindings([finding]).length > 0) return 'open';
  if (finding.status === 'overruled') return 'overruled';
  return describeFindingStatus(finding) === 'dismissed' ? 'dismissed' : 'settled';
}
