import { join, relative, resolve } from 'node:path';
import { isInside, readJson } from '../../../system/files.ts';
import { homeOf } from '../../../workspace/sandbox/rules.ts';
import { asFields, asList, asText, type Fields } from '../fields.ts';

const PROJECT_FILES = ['.claude/settings.json', '.claude/settings.local.json'];
const LOGIN_KEYS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh'];
const LOGIN_VARIABLES = /^(ANTHROPIC_|CLAUDE_CODE_(USE_|SKIP_\w+_AUTH|OAUTH_|API_KEY_)|AWS_|CLOUD_ML_|VERTEX_)/;

export type Behavior = 'allow' | 'ask' | 'deny';

/** A permission rule for paths in the checkout. */
export interface PathRule {
  behavior: Behavior;
  tool: string;
  /** Relative to the checkout's root. */
  glob: string;
}

export function claudeFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude');
}

/** How the project's settings log claude in. A reviewer loads none of those files, since they also hold hooks. */
export function loginSettings(checkout: string): Fields & { env: Fields } {
  const files = PROJECT_FILES.map((name) => asFields(readJson(join(checkout, name))));
  const variables = files.flatMap(({ env }) => Object.entries(asFields(env)));
  return {
    ...Object.fromEntries(files.flatMap(Object.entries).filter(([key]) => LOGIN_KEYS.includes(key))),
    env: Object.fromEntries(variables.filter(([name]) => LOGIN_VARIABLES.test(name))),
  };
}

/** Whether the user has turned on claude's own sandbox for its commands. The most local file that says so decides. */
export function usesSandbox(checkout: string, env: NodeJS.ProcessEnv): boolean {
  const files = [join(claudeFolder(env), 'settings.json'), ...PROJECT_FILES.map((name) => join(checkout, name))];
  const values = files.map((file) => asFields(asFields(readJson(file)).sandbox).enabled);
  return values.findLast((value) => value !== undefined && value !== null) === true;
}

/** The rules that are tied to the checkout's path, and so would match nothing in a workspace. */
export function checkoutRules(checkout: string, env: NodeJS.ProcessEnv): PathRule[] {
  const sources = [
    { file: join(claudeFolder(env), 'settings.json'), base: claudeFolder(env) },
    ...PROJECT_FILES.map((name) => ({ file: join(checkout, name), base: checkout })),
  ];
  const absolute = (pattern: string, base: string) => {
    if (pattern.startsWith('//')) return pattern.slice(1);
    if (pattern.startsWith('~/')) return join(homeOf(env), pattern.slice(2));
    return pattern.startsWith('/') ? join(base, pattern) : resolve(checkout, pattern);
  };
  return sources.flatMap(({ file, base }) => {
    const permissions = asFields(asFields(readJson(file)).permissions);
    return (['deny', 'ask', 'allow'] as const).flatMap((behavior) =>
      asList(permissions[behavior]).flatMap((rule) => {
        const [, tool, pattern] = /^(Read|Edit)\((.*\/.*)\)$/.exec(asText(rule)) ?? [];
        const path = pattern && absolute(pattern, base);
        if (!tool || !path || !isInside(checkout, path)) return [];
        return [{ behavior, tool, glob: relative(checkout, path) || '**' }];
      }),
    );
  });
}

/** What goes between a rule's parentheses for the same paths in `workspace`. */
export function patternIn(workspace: string, { glob }: PathRule): string {
  return `/${workspace.replace(/[[\]*?\\]/g, '\\$&')}/${glob}`;
}
