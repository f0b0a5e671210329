import type { RequirementIds } from '../plan/plan.ts';
import type { RaisedFinding, Review } from './findings.ts';
import type { Panel } from './panel.ts';
import { isSameTitle } from './similarity.ts';

/** A finding that rests on the planner's assumptions alone is recorded and blocks nothing, so its probes are not run. */
export function discountAssumptions(panel: Panel, ids: RequirementIds): Panel {
  const restsOnAssumptions = ({ title, detail }: RaisedFinding) => {
    const words = new Set(`${title} ${detail}`.match(/[\p{L}\d]+([._-][\p{L}\d]+)*/gu));
    return ids.assumed.some((id) => words.has(id)) && !ids.promised.some((id) => words.has(id));
  };
  const discount = ({ reviewer, reply }: Review): Review => {
    const discounted = reply.findings.filter(restsOnAssumptions);
    const findings = reply.findings.map(
      (raised): RaisedFinding => (discounted.includes(raised) ? { ...raised, severity: 'INFO' } : raised),
    );
    const probes = reply.probes.filter(
      ({ finding }) => !discounted.some(({ title }) => finding && isSameTitle(finding, title)),
    );
    return { reviewer, reply: { ...reply, findings, probes } };
  };
  return { ...panel, reviews: panel.reviews.map(discount) };
}
