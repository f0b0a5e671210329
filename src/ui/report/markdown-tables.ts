import { fileAndLine, listed, plural } from '../../system/text.ts';
import { describeAttempt, formatSpan, USAGE_COLUMNS, usageCells, usageGroups } from './format.ts';
import type { Report } from './model.ts';

/** The cells are plain text, not yet escaped. */
export interface Table {
  head: string[];
  rows: string[][];
}

export function commitTable({ commits }: Report): Table {
  return {
    head: ['Commit', 'Subject', 'Change', 'Red, then green'],
    rows: commits.map(({ commit, subject, files, added, removed, tests }) => [
      commit.slice(0, 7),
      subject,
      `${plural(files.length, 'file')}, +${added} −${removed}`,
      plural(tests.length, 'test'),
    ]),
  };
}

/** By the heading under which each is folded. */
export function detailTables(report: Report): Record<string, Table[]> {
  const { sections, findings, rejections, timeline, usage, warnings } = report;
  const sectionRows = sections.map(({ id, status, commit, dependsOn, summary, scope }) => [
    id,
    status,
    commit?.slice(0, 7) ?? '',
    dependsOn.join(', '),
    summary || scope,
  ]);
  const contractRows = sections.flatMap(({ id, contracts }) =>
    contracts.map(({ name, test, evidence }) => [id, name, test ?? '', evidence]),
  );
  const findingRows = findings.map((finding) => [
    finding.where,
    finding.severity,
    `${finding.id} ${finding.title} ${fileAndLine(finding)}`,
    finding.sources.join(', '),
    finding.fate,
  ]);
  const rejectionRows = rejections.flatMap((rejection) =>
    rejection.findings.map((finding) => [
      rejection.section ?? '',
      describeAttempt(rejection),
      `${finding.gate}/${finding.rule}`,
      `${fileAndLine(finding)} ${finding.message}`,
    ]),
  );
  const callRows = timeline.spans.flatMap(({ agent, startMs, durationMs, step, section = '', result }) =>
    agent ? [[formatSpan(startMs), step, section, agent, formatSpan(durationMs), result]] : [],
  );
  return {
    Requirements: [requirementTable(report)],
    Contracts: [{ head: ['Section', 'Contract', 'Test', 'Evidence'], rows: contractRows }],
    Sections: [{ head: ['Section', 'Status', 'Commit', 'After', 'What'], rows: sectionRows }],
    Findings: [{ head: ['Where', 'Severity', 'Finding', 'Source', 'Fate'], rows: findingRows }],
    'Refused attempts': [{ head: ['Section', 'Attempt', 'Gate', 'Why'], rows: rejectionRows }],
    Timeline: [{ head: ['At', 'Step', 'Section', 'Agent', 'Took', 'Result'], rows: callRows }],
    'Tokens and cost': usageGroups(usage).map(({ heading, rows }) => ({
      head: [heading, ...USAGE_COLUMNS],
      rows: rows.map(([name, totals]) => [name, ...usageCells(totals)]),
    })),
    Warnings: [{ head: ['Warning'], rows: warnings.map((warning) => [warning]) }],
  };
}

function requirementTable({ requirements, sections }: Report): Table {
  const rows = requirements.map(({ id, text, verdict, tests, sections: ids }) => {
    const builders = sections.filter((section) => ids.includes(section.id));
    const commits = builders.flatMap(({ commit }) => commit?.slice(0, 7) ?? []);
    const names = tests.map(({ name, count }) => (count ? `${plural(count, 'test')} in ${name}` : `"${name}"`));
    return [`${id}: ${text}`, verdict, listed(names, 5), commits.join(', ')];
  });
  return { head: ['Requirement', 'Verdict', 'Tests', 'Commit'], rows };
}
