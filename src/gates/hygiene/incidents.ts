import type { Incident } from '../../workspace/incident.ts';
import type { GateFinding } from '../finding.ts';
import { dependencyFolderFinding } from './bulk.ts';

/** Reports the changes of a step that its git tree cannot record, such as a nested repository. */
export function judgeIncidents(incidents: readonly Incident[]): GateFinding[] {
  return incidents.flatMap(({ kind, paths }) => paths.flatMap((path) => FINDINGS[kind]?.(path) ?? []));
}

const FINDINGS: Partial<Record<Incident['kind'], (path: string) => GateFinding>> = {
  'nested-repository': (file) => ({
    gate: 'bulk',
    rule: 'nested-repository',
    file,
    message: 'A git repository was made inside this one, whose files no commit would hold. Its .git was removed.',
    remedy: 'Keep the files that belong to the project, delete the rest, and do not run git init or git clone here.',
    certain: true,
  }),
  submodule: (file) => ({
    gate: 'green',
    rule: 'submodule-changed',
    file,
    message: 'This submodule was changed, and a commit here would not hold the change.',
    remedy: 'Undo it. If the work cannot do without it, answer "blocked".',
    certain: true,
  }),
  'dependency-folder': (folder) => dependencyFolderFinding(folder.replace(/\/$/, '')),
};
