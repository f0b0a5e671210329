#!/usr/bin/env node
import { refuseWindows } from '../system/windows.ts';
import type * as Main from './main.ts';

declare const QUICK_COMMANDS: string[];

const modules = process.getBuiltinModule('node:module');
// Node 22 and later can keep compiled code from one start to the next.
(modules as { enableCompileCache?: () => void }).enableCompileCache?.();

// Scripts and status lines run the quick commands all the time, and Claude Code runs the hook on every turn.
// The build therefore gives them small bundles of their own.
const isHook = /^hook (stop|tool|command)$/.test(process.argv.slice(2).join(' '));
// To Claude Code, a hook's exit code 2 means "block".
if (!isHook && refuseWindows()) process.exit(2);
async function load(): Promise<typeof Main> {
  const require = modules.createRequire(import.meta.url);
  if (isHook) return require('./hook.cjs');
  if (QUICK_COMMANDS.includes(process.argv[2] ?? '')) return require('./quick.cjs');
  return import(new URL('main.js', import.meta.url).href);
}

const { main } = await load();

process.exitCode = await main();
