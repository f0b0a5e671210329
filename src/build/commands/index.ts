import { join } from 'node:path';
import type { LimitFunction } from 'p-limit';
import { withoutAgentCredentials } from '../../agents/adapters/registry.ts';
import type { GateFinding } from '../../gates/finding.ts';
import type { Emit } from '../../state/events.ts';
import { listFolder } from '../../system/files.ts';
import { isLockFile, isManifest, namesDependencies } from '../../system/paths.ts';
import type { Mask } from '../../system/secrets.ts';
import { detectSetupCommand } from '../../test-runners/detect.ts';
import { frozenInstall, plainInstall } from '../../test-runners/frozen-install.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RunningApp, Served } from './app.ts';
import { type AppSettings, groupTestsByApp } from './app-tests.ts';
import { describeCommands } from './messages.ts';
import { capturePage, type Page } from './page.ts';
import { runWithApps } from './run-with-apps.ts';
import { ProjectShell } from './shell.ts';

export interface CommandSettings extends AppSettings {
  test: TestCommand[];
  /** Without one, dependencies are installed only where the copied ones do not fit, by the project's usual command. */
  setup?: string;
  checks: string[];
  /** Those of `checks` that only the plan names. */
  plannedChecks?: string[];
  timeoutMs: number;
  /** Further variables for the commands. */
  env?: Record<string, string>;
}

export interface CommandPorts {
  emit: Emit;
  signal: AbortSignal;
  mask: Mask;
  /** Limits how many test runs execute in parallel. */
  suiteRuns?: LimitFunction;
  /** Lets services that `setup` starts outlive it, where there is no sandbox. */
  keepDaemons?: boolean;
}

interface Installation {
  /** The failure of a command that was only guessed is not certain: the tests may run without it. */
  failures: GateFinding[];
  /** Dependencies and ignored files that had been modified, and were restored. */
  replaced: string[];
}

/** Runs the project's own commands on a workspace's tree: setup, tests and checks. */
export class ProjectCommands {
  /** The files that the tests have written, which git does not ignore. */
  readonly testOutput = new Set<string>();
  /** Test files that need the running app, in addition to `settings.served`. */
  served: string[] = [];

  constructor(
    readonly workspace: Workspace,
    readonly settings: CommandSettings,
    readonly ports: CommandPorts,
    /** The section that the commands are run for. */
    readonly section?: string,
  ) {}

  /** A copy with other settings. */
  with(changes: Partial<CommandSettings>): ProjectCommands {
    const copy = new ProjectCommands(this.workspace, { ...this.settings, ...changes }, this.ports, this.section);
    copy.served = this.served;
    return copy;
  }

  get description(): string {
    return describeCommands(this.settings.test);
  }

  get env(): NodeJS.ProcessEnv {
    return withoutAgentCredentials({ ...process.env, ...this.workspace.env, ...this.settings.env });
  }

  /** Copies dependencies and ignored files into the workspace, without running anything. */
  provide(): Promise<string[]> {
    const { workspace, settings } = this;
    // Without a lock file, a guessed command may not give what the builder installed.
    const guessed = detectSetupCommand(workspace.root, settings.test);
    const folders = ['.', ...settings.test.map(({ cwd = '.' }) => cwd)];
    const hasLockFile = () => folders.some((folder) => listFolder(join(workspace.root, folder)).some(isLockFile));
    return workspace.provide({ canInstall: Boolean(settings.setup ?? (guessed && hasLockFile())) });
  }

  /** Installs the tree's dependencies. The lock file may change only if the work changes a manifest. */
  async install({ rewritesLock = false } = {}): Promise<Installation> {
    const { workspace } = this;
    const { setup } = this.settings;
    const replaced = await this.provide();
    const command = setup ?? detectSetupCommand(workspace.root, this.settings.test);
    const isDone = (await workspace.isInstalled()) && (!setup || workspace.lastSetup === setup);
    if (!command || isDone) return { failures: [], replaced };

    const changed = await workspace.git.changedPaths(workspace.commitTree, workspace.tree);
    const mayChangeLock = rewritesLock || changed.some(isManifest);
    const first = mayChangeLock
      ? plainInstall(command)
      : frozenInstall(command, workspace.root, { keepInstalled: true });
    const run = (line: string) => this.shell.setup(line, this.ports.keepDaemons ?? false);
    let failures: GateFinding[] = [];
    await workspace.install(
      async () => {
        failures = await run(first);
        // A frozen install refuses a lock file that was already behind its manifest.
        if (failures.length > 0 && !mayChangeLock && first !== command) failures = await run(command);
        return failures.length === 0 || !setup;
      },
      (path, isNew) => mayChangeLock && namesDependencies(path) && (Boolean(setup) || !isNew),
    );
    workspace.lastSetup = command;
    return { failures: failures.map((failure) => ({ ...failure, certain: Boolean(setup) })), replaced };
  }

  /** The `note` is shown with the run's progress. */
  async tests(only?: string[], note?: string): Promise<SuiteResult> {
    const { workspace, ports } = this;
    const apps = await groupTestsByApp(workspace, this.settings, this.served);
    const run = () => runWithApps(this.shell, this.settings, apps, { only, note });
    const { value, left } = await workspace.run(() => ports.suiteRuns?.(run) ?? run());
    for (const path of await workspace.git.changedPaths(workspace.tree, left)) this.testOutput.add(path);
    return value;
  }

  /** Returns the finding of each check that fails, by its command. */
  async checks(commands = this.settings.checks): Promise<Map<string, GateFinding>> {
    const failures = new Map<string, GateFinding>();
    for (const command of commands) {
      const { value: failure } = await this.workspace.run(() => this.shell.check(command));
      if (failure) failures.set(command, failure);
    }
    return failures;
  }

  /** Starts the app from the tree. With `capturesPage`, also opens its page in a browser. */
  async tryApp({ capturesPage = false } = {}): Promise<Served<Page | undefined>> {
    const { workspace, shell, settings } = this;
    const { start } = settings;
    if (!start) return { value: undefined };
    const look = async (app: RunningApp) =>
      capturesPage && app.isPage ? capturePage(shell.options, app, workspace.tempFolder) : undefined;
    return (await workspace.run(() => shell.serve(start, look))).value;
  }

  private get shell(): ProjectShell {
    const { workspace, env, settings, ports, section } = this;
    return new ProjectShell({
      ...ports,
      root: workspace.root,
      exec: workspace.exec,
      env,
      timeoutMs: settings.timeoutMs,
      section,
    });
  }
}
