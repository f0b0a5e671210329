import { RUN_KINDS } from '../../state/store.ts';
import {
  AGENT_OPTIONS,
  DETACH,
  DIAGNOSIS_OPTIONS,
  type Flag,
  ITERATION_OPTIONS,
  PIPELINE_OPTIONS,
  SANDBOX,
  TEST_OPTIONS,
} from '../options.ts';
import type { Usage } from './usage.ts';

const KIND: Flag = ['--kind <kind>', 'the latest run of this kind', { choices: RUN_KINDS }];
const RUN: Flag = ['--run <id>', 'this run, also an earlier one', { conflicts: ['kind'] }];
const [, AGENT_FLAGS] = AGENT_OPTIONS;
const [, TEST_FLAGS] = TEST_OPTIONS;

export const RUN_COMMANDS = {
  status: { summary: 'where the run stands', flags: [['--watch', 'keep showing it until the run stops'], KIND] },
  log: {
    summary: 'what the agents were told and did',
    args: [['[section]', 'a section by its name, id or number, a step, or a call']],
    flags: [['--full', 'every prompt and reply, also with no section'], KIND, RUN],
  },
  report: {
    summary: 'write a page that answers "may I merge this?"',
    flags: [
      ['--out <file>', 'where to, or - for stdout (default: .ralph-state/report.html)'],
      ['--markdown', 'Markdown for a pull request, on stdout unless --out is given'],
      ['--watch', 'keep the file current until the run stops'],
      ['--pr', 'push the branch and open a pull request with gh', { conflicts: ['out', 'markdown', 'watch'] }],
      KIND,
      RUN,
    ],
  },
  note: {
    summary: 'steer the run from its next call on',
    args: [['[text...]', 'the note, or - for stdin; with none, the notes are listed']],
    flags: [['--clear', 'withdraw the earlier notes']],
  },
  cancel: { summary: 'end the run; its plan and commits stay' },
  clean: {
    summary: "remove this checkout's workspaces",
    flags: [['--saved', 'also delete all work that runs have set aside, which may hold files of yours']],
  },
  resume: {
    summary: 'go on with the run, with the flags that it had',
    flags: [KIND, DETACH],
    groups: [...PIPELINE_OPTIONS, DIAGNOSIS_OPTIONS, ITERATION_OPTIONS],
  },
} satisfies Record<string, Usage>;

export const AUDIT_COMMANDS = {
  gate: {
    summary: 'run the gates on any change in the working tree',
    flags: [
      ['--base <rev>', 'where the change begins: where HEAD left this commit (default: HEAD)'],
      ['--static', 'run no tests and no checks'],
      ['--staged', 'judge only what is staged, as in a pre-commit hook'],
      ['--github', 'also print annotations (default: under GitHub Actions)'],
      SANDBOX,
    ],
    groups: [TEST_OPTIONS],
    reworded: { '--test': 'the test command (default: what the repository shows)' },
  },
  verify: {
    summary: "replay commits' evidence, from git alone",
    args: [['[range]', 'such as main..HEAD (default: all of HEAD)']],
    flags: [...TEST_FLAGS, SANDBOX],
    unlisted: ['--allow-failing-baseline'],
    reworded: {
      '--test': 'the test command (default: the one that each commit names)',
      '--setup': 'installs dependencies (default: the one that each commit names)',
    },
  },
} satisfies Record<string, Usage>;

export const SETUP_COMMANDS = {
  doctor: {
    summary: 'check the agents, git and the test command',
    flags: [...AGENT_FLAGS, ...TEST_FLAGS],
    unlisted: [
      '--auto',
      '--fallback',
      '--notify',
      '--record',
      '--replay',
      '--test-report',
      '--setup',
      '--test-timeout-seconds',
      '--allow-failing-baseline',
    ],
  },
  init: {
    summary: 'write angry-ralph.yaml from what is found here',
    flags: [
      ['--force', 'replace the file if it exists'],
      ['--schema', 'write only the JSON Schema for editors'],
    ],
  },
  plugin: {
    summary: 'install the Claude Code plugin or the Codex skills',
    args: [
      ['[action]', 'install it, or print its path', ['install', 'path']],
      ['[host]', 'the CLI that it is for (default: claude)', ['claude', 'codex']],
    ],
  },
} satisfies Record<string, Usage>;

export const HOST_COMMANDS = {
  next: { summary: 'print what the run waits for; restart it if it died' },
  reply: {
    summary: 'answer a request or a question',
    args: [
      ['<id>', 'as next printed it'],
      ['[text]', 'the reply; - or nothing reads stdin'],
    ],
    flags: [['--file <file>', 'read the reply from this file']],
  },
  hook: {
    summary: "answer a Claude Code hook's JSON on stdin",
    args: [['<event>', "which of the plugin's hooks", ['stop', 'tool', 'command']]],
  },
  slash: {
    summary: "start what one of the plugin's commands asks for",
    args: [['<command>', 'such as ralph-loop']],
  },
} satisfies Record<string, Usage>;
