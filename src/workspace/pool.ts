import { join } from 'node:path';
import { listFolder } from '../system/files.ts';
import { CheckoutWorkspace } from './checkout-workspace.ts';
import { findWorkspacesFolders, makeWorkspacesFolder } from './folders.ts';
import { PrivateWorkspace } from './private-workspace.ts';
import { findSources, type Sources } from './sources.ts';
import type { Workspace, WorkspaceOptions } from './workspace.ts';

/** A run's workspaces, one for each job. */
export interface Workspaces {
  /** Slots count from 1. */
  at(slot: number): Promise<Workspace>;
  /** Returns the ref that holds unfinished work, if there was any. */
  close(options: { stopHost: boolean }): Promise<string | undefined>;
}

/** For `--no-worktree`. */
export async function inCheckout(store: string, options: WorkspaceOptions): Promise<Workspaces> {
  const workspace = new CheckoutWorkspace(store, options);
  await workspace.open();
  return { at: async () => workspace, close: (how) => workspace.close(how) };
}

export class PrivateWorkspaces implements Workspaces {
  private readonly opened = new Map<number, Promise<Workspace>>();
  private readonly siblings: PrivateWorkspace[] = [];
  private sources?: Promise<Sources>;
  private recovered?: string;

  constructor(private readonly options: WorkspaceOptions) {}

  at(slot: number): Promise<Workspace> {
    const workspace = this.opened.get(slot) ?? this.open(slot);
    this.opened.set(slot, workspace);
    return workspace;
  }

  /** Also opens the workspaces that only an earlier process used, to save the work of a step that was killed there. */
  async close(options: { stopHost: boolean }): Promise<string | undefined> {
    const names = findWorkspacesFolders(this.options.repository.root).flatMap(listFolder);
    await Promise.allSettled(names.filter((name) => /^\d+$/.test(name)).map((name) => this.at(Number(name))));
    const refs = await Promise.all(this.siblings.map((workspace) => workspace.close(options)));
    return refs.find(Boolean) ?? (options.stopHost ? this.recovered : undefined);
  }

  private async open(slot: number): Promise<Workspace> {
    const { options, siblings } = this;
    const sources = () => {
      this.sources ??= findSources(options.repository);
      return this.sources;
    };
    const folder = join(makeWorkspacesFolder(options.repository.root), String(slot));
    const workspace = new PrivateWorkspace(folder, slot, { ...options, sources, siblings });
    siblings.push(workspace);
    this.recovered = (await workspace.recover()) ?? this.recovered;
    return workspace;
  }
}
