import { statSync } from "node:fs";
import { orError, withRemedy } from "../../errors.js";
import {
  findRepository,
  localPath,
  type Repository,
  readSetting,
  refuseIfBusy,
} from "../../git/repository.js";
import { locatePlaybook } from "../../store/location.js";
import { findPlaybooks, playbooksIn } from "../../store/playbooks.js";
import { Queue } from "../../store/queue.js";
import type { StoreOptions } from "../../store/store.js";
import { onceEach } from "../../text/once-each.js";
import { coverBranches } from "../../workflows/coverage.js";
import { inboxOf, readNote } from "../hooks/state.js";
import type { HookStatus } from "../hooks/status.js";
import { type PlaybookStatus, playbookStatus } from "./playbook.js";

/** What all of a clone's playbooks share. */
export interface CloneStatus extends Pick<HookStatus, "lastRun" | "lastError"> {
  root: string;
  /** Whether Git merges playbooks by bullet in this clone. */
  mergeDriver: boolean;
  /** Says which merge, rebase or the like keeps ace from writing. */
  busy: string | null;
  /** What waits for `ace hook drain`, and for `ace learn --queued`. */
  queue: { logs: number; trajectories: number };
  /** When the hooks last noted something of a session, as they do at its start. */
  lastSession: string | null;
}

export interface RepositoryStatus {
  playbooks: PlaybookStatus[];
  /** Null outside a repository. */
  clone: CloneStatus | null;
}

/** Of every playbook, unless one is named. It goes by what was last fetched. */
export async function repositoryStatus(options: StoreOptions): Promise<RepositoryStatus> {
  const open = { ...options, warn: onceEach(options.warn) };
  const { root, inRepository } = locatePlaybook(open.cwd, open.playbook);
  const repo = inRepository ? await findRepository(root) : null;
  const found = repo && !open.playbook ? await everyPlaybook(repo, open) : [];
  const names = found.length > 0 ? found : [open.playbook];
  const mayBeNew = found.length > 0;
  const playbooks: PlaybookStatus[] = [];
  for (const playbook of names)
    playbooks.push(await playbookStatus({ ...open, playbook, mayBeNew }));
  return { playbooks, clone: repo && (await cloneStatus(repo)) };
}

/** Those that `sync --push` would cover. A broken config leaves only the work tree to go by. */
async function everyPlaybook(repo: Repository, open: StoreOptions): Promise<string[]> {
  const covered = await orError(() => coverBranches(open, { push: true, dryRun: true }));
  if (covered instanceof Error) return (await findPlaybooks(repo)).map(({ playbook }) => playbook);
  const { coverage } = covered;
  const opened = await coverage.each(async ({ path }) => path);
  const paths = [
    ...opened.map(([, path]) => path),
    ...coverage.failures.map((each) => each.playbook),
  ];
  return playbooksIn(repo.root, paths).map(({ playbook }) => playbook);
}

async function cloneStatus(repo: Repository): Promise<CloneStatus> {
  const busy = await orError(() => refuseIfBusy(repo));
  const sessions = statSync(localPath(repo, "hooks", "sessions"), { throwIfNoEntry: false });
  return {
    root: repo.root,
    mergeDriver: (await readSetting(repo, "merge.ace.driver")) !== null,
    busy: busy ? withRemedy(busy) : null,
    queue: { logs: inboxOf(repo).keys().length, trajectories: new Queue(repo).keys().length },
    lastSession: sessions?.mtime.toISOString() ?? null,
    lastRun: readNote(repo, "last-run") ?? null,
    lastError: readNote(repo, "last-error") ?? null,
  };
}
