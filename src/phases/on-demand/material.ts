import { join } from 'node:path';
import { renderRulings } from '../../build/prompt.ts';
import { findRunCommits, parentTreeOf } from '../../land/history.ts';
import { describeChange } from '../../reviewers/material.ts';
import type { ReviewStep } from '../../reviewers/panel.ts';
import { renderDecisions } from '../../state/decisions.ts';
import { exists } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import type { Git } from '../../system/git/git.ts';
import { captureEverything } from '../../system/git/trees.ts';
import { fenced, type TemplateValues } from '../../system/markdown.ts';
import { renderBrief, renderContext } from '../pipeline/documents/brief.ts';
import { PLAN_FILE, readPlanText } from '../pipeline/documents/plan-file.ts';
import { findSection, type PlannedRun, specOf } from '../pipeline/state.ts';

const DEFAULT_BRANCHES = ['origin/HEAD', 'main', 'master', 'origin/main', 'origin/master', '@{upstream}'];
const NO_MATERIAL = { spec: '', context: '', requirements: '', carried: '', tests: '', doubts: '', rulings: '' };

/** What an on-demand review is to look at. */
export interface Subject {
  target: 'plan' | 'code' | 'section';
  section?: string;
  /** For `code`: where the change begins. */
  base?: string;
}

interface Prepared {
  step: ReviewStep;
  section?: string;
  material: TemplateValues;
  notice?: string;
  /** What the reviewers should find in the workspace, where that is not HEAD. */
  tree?: string;
}

/** Gathers the material for a review without changing anything. Throws if the subject does not exist. */
export async function prepareSubject(git: Git, pipeline: PlannedRun | undefined, subject: Subject): Promise<Prepared> {
  if (subject.target === 'code') return prepareCode(git, pipeline, subject.base);
  if (!pipeline) {
    throw new UsageError(
      'There is no plan here to review.',
      'Make one with `angry-ralph architect <spec>`, or use `angry-ralph review code`.',
    );
  }
  if (subject.target === 'section') return prepareSection(git, pipeline, subject.section ?? '');
  const spec = fenced(specOf(pipeline), 'markdown');
  const decisions = fenced(renderDecisions(pipeline.session.record.decisions));
  const stored = exists(join(git.root, PLAN_FILE)) ? undefined : pipeline.session.documents.master(PLAN_FILE);
  return {
    step: 'review-plan',
    material: { spec, decisions, plan: fenced(stored ?? readPlanText(git.root), 'markdown') },
  };
}

async function prepareSection(git: Git, pipeline: PlannedRun, name: string): Promise<Prepared> {
  const { record, data, attachments } = pipeline.session;
  const section = findSection(data.sections, name);
  const found = (await findRunCommits(git, record.id, 'HEAD')).filter((commit) => commit.section === section.id);
  const commits = found.reverse().map(({ commit }) => commit);
  if (commits.length === 0 && section.commit) commits.push(section.commit);
  if (commits.length === 0) {
    throw new UsageError(
      `${section.id} has not landed, so there is no code to review.`,
      'Build it with `angry-ralph execute`.',
    );
  }
  const diffs = [];
  for (const commit of commits) diffs.push(await describeChange(git, await parentTreeOf(git, commit), commit));
  const context = fenced(renderContext(pipeline), 'markdown');
  const brief = fenced(renderBrief(pipeline, section), 'markdown');
  const rulings = fenced(section.delivery && renderRulings(attachments.get(section.delivery)));
  return {
    step: 'review-section',
    section: section.id,
    material: { ...NO_MATERIAL, context, brief, rulings, diff: diffs.join('\n\n') },
  };
}

async function prepareCode(git: Git, pipeline: PlannedRun | undefined, base?: string): Promise<Prepared> {
  const headTree = await git.treeOf((await git.resolve('HEAD')) ?? null);
  const now = await captureEverything(git, headTree);
  const ofRun = pipeline?.session.data.commits.length ? pipeline.session.data.baseTree : undefined;
  const start =
    base === undefined && ofRun
      ? { tree: ofRun, name: "the run's start" }
      : await findStart(git, base, now !== headTree);
  if (start.tree === now)
    throw new UsageError(`Nothing has changed since ${start.name}.`, 'Name where the change begins with --base REV.');
  const planned = pipeline && {
    spec: fenced(specOf(pipeline), 'markdown'),
    context: fenced(renderContext(pipeline), 'markdown'),
  };
  return {
    step: 'review-final',
    tree: now,
    notice: `Reviewing the change since ${start.name}, uncommitted work included.`,
    material: { ...NO_MATERIAL, ...planned, diff: await describeChange(git, start.tree, now) },
  };
}

/** Where the branch left the default branch. On that branch itself: the uncommitted work, or else the last commit. */
async function findStart(
  git: Git,
  base: string | undefined,
  isDirty: boolean,
): Promise<{ tree: string; name: string }> {
  const head = (await git.resolve('HEAD')) ?? null;
  for (const name of base === undefined ? DEFAULT_BRANCHES : [base]) {
    const commit = await git.resolve(`${name}^{commit}`);
    const fork = commit && (await git.textIfOk(['merge-base', commit, 'HEAD']));
    if (fork && (fork !== head || base !== undefined)) return { tree: await git.treeOf(fork), name };
  }
  if (base !== undefined)
    throw new UsageError(
      `--base ${base} names no commit that shares history with HEAD.`,
      'Give --base a branch or a commit.',
    );
  if (isDirty) return { tree: await git.treeOf(head), name: 'HEAD' };
  return { tree: await parentTreeOf(git, 'HEAD'), name: 'the commit before HEAD' };
}
