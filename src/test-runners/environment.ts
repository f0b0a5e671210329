import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../system/package.ts';
import { shellQuote } from '../system/text.ts';
import { which } from '../system/which.ts';

const OUR_VARIABLES = ['ANGRY_RALPH_TEST_RUN', 'ANGRY_RALPH_SHIMMED', 'ANGRY_RALPH_NARROWED'];
/** If inherited from an outer test run, these variables make a runner do nothing, or rewrite snapshots. */
const UNWANTED = [
  ...OUR_VARIABLES,
  'NODE_TEST_CONTEXT',
  'UPDATE_SNAPSHOT',
  'UPDATE_SNAPSHOTS',
  'UPDATE_SNAPS',
  'UPDATE_EXPECT',
];
const SHIMMED = ['node', 'go', 'cargo', 'bun', 'python', 'python3', 'pytest', 'coverage', 'uv', 'poetry', 'pipenv'];

interface HookedRun {
  /** An empty folder, which the reports are written to. */
  scratch: string;
  cwd: string;
  /** Absolute paths. */
  only?: string[];
}

/** Returns an environment in which runners do not watch, use cached results or write snapshots. */
export function gateEnvironment(base: NodeJS.ProcessEnv, scratch: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(base).filter(([name]) => !UNWANTED.includes(name))),
    CI: 'true',
    TURBO_FORCE: 'true',
    TURBO_ENV_MODE: 'loose',
    NX_SKIP_NX_CACHE: 'true',
    INSTA_UPDATE: 'no',
    // Python's bytecode cache misses an edit that keeps the file's size and happens within the same second.
    PYTHONPYCACHEPREFIX: join(scratch, 'bytecode'),
  };
}

/** Adds the hooks in `runtime/`, which remove themselves from the environment before any test runs. */
export function withHooks(base: NodeJS.ProcessEnv, { scratch, cwd, only }: HookedRun): NodeJS.ProcessEnv {
  const additions = {
    NODE_OPTIONS: { added: nodeOptions(), separator: ' ' },
    PYTHONPATH: { added: packagePath('runtime/python'), separator: delimiter },
    PATH: { added: writeShims(join(scratch, 'bin'), base, cwd), separator: delimiter },
  };
  const extended = Object.entries(additions).map(([name, { added, separator }]) => [
    name,
    base[name] ? `${added}${separator}${base[name]}` : added,
  ]);
  const run = { reports: scratch, only, additions, variables: OUR_VARIABLES };
  return { ...base, ...Object.fromEntries(extended), ANGRY_RALPH_TEST_RUN: JSON.stringify(run) };
}

/** `PYTHONPATH=src .venv/bin/pytest` would drop our hooks and bypass the shims, so the command itself is rewritten. */
export function keepingHooks(commandLine: string): string {
  const folder = shellQuote(packagePath('runtime/python'));
  return commandLine.replace(
    /(^|[;&|(]\s*)((?:export |env )?(?:\w+=[^\s'"]* )*PYTHONPATH=)(?=\S)/g,
    (match) => `${match}${folder}:`,
  );
}

function nodeOptions(): string {
  const reporter = pathToFileURL(packagePath('runtime/node/node-test-reporter.mjs'));
  const preload = JSON.stringify(packagePath('runtime/node/preload.cjs'));
  return `--require ${preload} --test-reporter=${reporter} --test-reporter-destination=stdout`;
}

/** Only programs that exist get a shim, so that a script which looks for one is not misled. */
function writeShims(shims: string, env: NodeJS.ProcessEnv, cwd: string): string {
  mkdirSync(shims);
  const known = { node: process.execPath, runtime: packagePath('runtime'), home: shims, node_options: nodeOptions() };
  const settings = Object.entries(known).map(([name, value]) => `shim_${name}=${shellQuote(value)}`);
  for (const name of SHIMMED.filter((program) => which(program, env, cwd))) {
    const script = ['#!/bin/sh', `shim_name=${name}`, ...settings, '. "$shim_runtime/shim.sh"', ''].join('\n');
    writeFileSync(join(shims, name), script, { mode: 0o755 });
  }
  return shims;
}
