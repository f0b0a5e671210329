import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SpawnedProfile } from '../agents/adapters/adapter.ts';
import { billedKey, findProgram, inspectCli } from '../agents/adapters/inspect.ts';
import { likelyProblemOf, pickTeam, reviewersFor, type Team } from '../agents/team.ts';
import { describeTier, tierOf } from '../reviewers/panel.ts';
import type { Settings } from '../runs/settings.ts';
import type { Tier } from '../state/events.ts';
import { messageOf, Stop } from '../system/errors.ts';
import { Git } from '../system/git/git.ts';
import type { Location } from '../system/git/locate.ts';
import { IDENTITY_REMEDY, readIdentity, unfinishedOperation } from '../system/git/repository.ts';
import { runShell, succeeded } from '../system/process.ts';
import { listed, oneLine, shellQuote } from '../system/text.ts';
import { detectTestCommands } from '../test-runners/detect.ts';
import { stepsOf, unreadIn } from '../test-runners/steps.ts';
import type { TestCommand } from '../test-runners/types.ts';
import { reportAdvice } from '../test-runners/unread.ts';
import { probeSandbox } from '../workspace/sandbox/probe.ts';

const OLDEST_GIT = [2, 38] as const;
const LOGINS = { yes: 'logged in', no: 'not logged in', unknown: 'login unknown' };

export interface Check {
  name: string;
  /** Only a fault keeps a run from starting. */
  status: 'ok' | 'note' | 'fault';
  detail: string;
  fix?: string;
}

/** What a run would find here. Calls no model and runs no test. */
export async function runChecks(
  location: Location,
  settings: Settings,
): Promise<{ checks: Check[]; tier: Tier | null }> {
  const team = tryPickTeam(settings, location.root);
  const needed = team instanceof Stop ? [] : [team.builder, ...Object.values(team.steps)];
  const named = [...needed, ...(settings.team.reviewers ?? []), ...settings.team.fallback];
  // Listing every supported CLI would bury the other checks.
  const isShown = (profile: SpawnedProfile) =>
    !profile.adapter.bills || named.includes(profile.name) || findProgram(profile, location.root);
  const profiles = [...settings.team.profiles.values()].flatMap((profile) =>
    profile.adapter && isShown(profile) ? profile : [],
  );
  const agents = await Promise.all(
    profiles.map((profile) => checkAgent(profile, needed.includes(profile.name), location.root)),
  );
  const checks = [
    ...agents,
    ...(await checkGit(location)),
    await checkTests(location, settings),
    await checkSandbox(settings),
  ];
  if (team instanceof Stop)
    return {
      tier: null,
      checks: [...checks, { name: 'builder', status: 'fault', detail: team.message, fix: team.remedy }],
    };

  const otherReviewers = reviewersFor(team, 'review-plan').filter(
    (name) => !agents.some((check) => check.name === name && check.status !== 'ok'),
  );
  const tier = tierOf(otherReviewers.length);
  const fix = tier === 'adversarial' ? undefined : adviseReviewers(team, otherReviewers.length);
  checks.push(
    { name: 'builder', status: 'ok', detail: team.builder },
    { name: 'review tier', status: fix ? 'note' : 'ok', detail: describeTier(otherReviewers, team), fix },
  );
  return { checks, tier };
}

function adviseReviewers({ builder, profiles }: Team, count: number): string {
  const advice = 'Two working reviewers besides the builder give the adversarial tier.';
  const profile = profiles.get(builder);
  if (count > 0 || !profile?.adapter?.install) return advice;
  const { secondModel = 'MODEL' } = profile.adapter;
  const model = profile.model?.includes(secondModel) ? 'MODEL' : secondModel;
  return `For a second opinion from another of its models, pass --reviewers ${profile.base ?? builder}:${model}. ${advice}`;
}

function tryPickTeam(settings: Settings, root: string): Team | Stop {
  try {
    return pickTeam(settings.team, root);
  } catch (error) {
    if (error instanceof Stop) return error;
    throw error;
  }
}

async function checkAgent(profile: SpawnedProfile, isNeeded: boolean, root: string): Promise<Check> {
  const { name, adapter } = profile;
  const status = isNeeded ? 'fault' : 'note';
  const path = findProgram(profile, root);
  if (!path)
    return { name, status, detail: 'not found', fix: adapter.install ?? `Correct agents.${name}.${adapter.name}.` };
  if (!adapter.install) return { name, status: 'ok', detail: `${path} (found, not run)` };

  const { version = 'version unknown', login, problems } = await inspectCli({ ...profile, bin: path }, root);
  const bills = billedKey(profile, process.env) ?? adapter.bills;
  const doubt = likelyProblemOf(profile);
  const all = doubt ? [...problems, doubt] : problems;
  const detail = [
    `${version}, ${LOGINS[login]}${bills ? `, bills ${bills}` : ''}`,
    ...all.map(({ message }) => message),
  ].join('. ');
  if (all.length === 0) return { name, status: 'ok', detail };
  return {
    name,
    status: problems.length > 0 ? status : 'note',
    detail,
    fix: all.map(({ remedy }) => remedy).join(' '),
  };
}

async function checkGit({ root, gitDir }: Location): Promise<Check[]> {
  const git = new Git(root);
  const version = /(\d+)\.(\d+)\S*/.exec((await git.textIfOk(['--version'])) ?? '');
  const major = Number(version?.[1]);
  const minor = Number(version?.[2]);
  if (!version || major < OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor < OLDEST_GIT[1])) {
    return [
      {
        name: 'git',
        status: 'fault',
        detail: version?.[0] ?? 'not found',
        fix: `Install git ${OLDEST_GIT.join('.')} or later.`,
      },
    ];
  }
  const identity = await readIdentity(git);
  const operation = gitDir && unfinishedOperation(gitDir);
  let repository: Omit<Check, 'name'> = { status: 'ok', detail: root };
  if (!gitDir) repository = { status: 'note', detail: 'none here; a run offers git init' };
  if (operation)
    repository = {
      status: 'fault',
      detail: `a ${operation} is in progress`,
      fix: `Finish it, or run git ${operation} --abort.`,
    };
  // git refuses, for example, a repository that belongs to another user.
  const refusal = gitDir && (await git.text(['rev-parse', '--git-dir']).then(() => '', messageOf));
  if (refusal) repository = { status: 'fault', detail: oneLine(refusal), fix: 'Do as git says.' };
  return [
    { name: 'git', status: 'ok', detail: version[0] },
    identity
      ? { name: 'git identity', status: 'ok', detail: identity }
      : { name: 'git identity', status: 'fault', detail: 'not set', fix: IDENTITY_REMEDY },
    { name: 'repository', ...repository },
  ];
}

async function checkSandbox({ sandbox: { mode, write } }: Settings): Promise<Check> {
  const name = 'sandbox';
  if (mode === 'off') return { name, status: 'note', detail: 'off, so agents and tests have all your privileges' };
  const probe = await probeSandbox();
  if (probe.kind === 'none')
    return { name, status: mode === 'required' ? 'fault' : 'note', detail: `none: ${probe.reason}`, fix: probe.fix };
  const missing = write.filter((path) => !existsSync(path));
  if (missing.length === 0) return { name, status: 'ok', detail: probe.program };
  const fix = 'Create them first: the sandbox can open only what exists.';
  return {
    name,
    status: 'note',
    detail: `${probe.program}; sandbox_write names missing paths: ${listed(missing)}`,
    fix,
  };
}

async function checkTests({ root }: Location, settings: Settings): Promise<Check> {
  const name = 'test command';
  const commands = settings.test ?? detectTestCommands(root, settings.project);
  if (commands.length === 0)
    return {
      name,
      status: 'note',
      detail: "none found; the plan's will be used",
      fix: 'To choose it yourself, set test in angry-ralph.yaml.',
    };
  const listed = commands.map(({ run, cwd }) => (cwd ? `${run} (in ${cwd})` : run)).join('; ');
  const detail = `${listed} (${settings.test ? '' : 'detected, '}not run)`;
  const missing = (await Promise.all(commands.map((command) => missingProgram(command, root)))).find(Boolean);
  const advice = commands.flatMap(({ run, cwd, report }) =>
    report ? [] : unreadIn(stepsOf(run, join(root, cwd ?? '.'))).flatMap((step) => reportAdvice(step, cwd) ?? []),
  );
  if (!missing && advice[0]) return { name, status: 'note', detail, fix: advice.join('\n') };
  if (!missing) return { name, status: 'ok', detail };
  const fix = 'Install it or correct the command, unless the setup command installs it.';
  return { name, status: 'note', detail: `${detail}: ${missing} was not found`, fix };
}

/** The first word, where it is a plain name that the shell does not know. */
async function missingProgram({ run, cwd = '.' }: TestCommand, root: string): Promise<string | undefined> {
  const [, word] = /^\s*([\w./][\w./-]*)(?:\s|$)/.exec(run) ?? [];
  if (!word) return undefined;
  return succeeded(await runShell(`cd ${shellQuote(cwd)} && command -v ${word}`, { cwd: root })) ? undefined : word;
}
