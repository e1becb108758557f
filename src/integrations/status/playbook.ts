import { isAceError, orError, withRemedy } from "../../errors.js";
import { findRemote } from "../../git/remote.js";
import { whyHidden } from "../../playbook/bullet.js";
import { opsIn } from "../../playbook/ops.js";
import { locatePlaybook } from "../../store/location.js";
import { openStore, type Store, type StoreOptions } from "../../store/store.js";
import { check, type Finding } from "../../workflows/check.js";
import { storedChoice } from "../../workflows/model-choice.js";
import { readPlaybook } from "../../workflows/read.js";
import { type Resolved, resolve } from "../../workflows/resolve.js";
import type { ReviewItem } from "../../workflows/review/items.js";
import { openReview } from "../../workflows/review/review.js";
import { resolveSettings } from "../../workflows/settings.js";
import { type Synced, sync, unsent } from "../../workflows/sync.js";
import { modelName } from "../hooks/state.js";
import { type HookStatus, hookStatus } from "../hooks/status.js";
import { type BlocksStatus, blocksStatus } from "./blocks.js";

export interface PlaybookStatus extends BlocksStatus {
  name: string;
  /** From the root. */
  path: string;
  file: string;
  /** Whether the work tree has it. A review branch may have it first. */
  exists: boolean;
  /** Why a part of this could not be told. That part is then empty. */
  problems: string[];
  bullets: number;
  /** Of what is rendered. */
  tokens: number;
  /** The bullets that are not rendered, by cause. */
  hidden: Record<NonNullable<ReturnType<typeof whyHidden>>, number>;
  /** What `check` finds, stale bullets and blocks that are out of date among it. */
  findings: Finding[];
  /** What `ace resolve` would make of the playbook and its blocks' files, where Git has stopped. */
  unmerged: Resolved[];
  /** Items for `ace review`, but for those in `requested`. `votes` have nothing but votes. */
  review: ItemCounts;
  /** Items that are pushed, and wait only for the review branch to be merged. */
  requested: ItemCounts;
  branches: BranchState[];
  /** The remote's branch that `learn --push` could not reach. */
  unsent: string | null;
  hooks: HookStatus["installed"];
  /** What `ace setup` stored for `learn --sessions`. Null stands for rules, or for no choice. */
  model: string | null;
}

export type ItemCounts = Record<"lessons" | "votes", number>;

export interface BranchState extends Pick<Synced, "branch" | "base" | "pending" | "landed"> {
  needsSync: boolean;
  /** Whether the remote has the branch, as last fetched. */
  onRemote: boolean;
  /** Whether the remote has it or had it, as it has until a request is merged. */
  wasPushed: boolean;
  /** Whether the remote has another version of it. */
  unpushed: boolean;
}

/** Each part is read by itself, so that a broken playbook or config leaves the rest of use. */
export async function playbookStatus(open: StoreOptions): Promise<PlaybookStatus> {
  const location = locatePlaybook(open.cwd, open.playbook);
  const status: PlaybookStatus = {
    name: location.name,
    path: location.path,
    file: location.file,
    exists: true,
    problems: [],
    bullets: 0,
    tokens: 0,
    hidden: { held: 0, deprecated: 0, harmful: 0 },
    findings: [],
    blocks: [],
    isEdited: false,
    unmerged: [],
    review: { lessons: 0, votes: 0 },
    requested: { lessons: 0, votes: 0 },
    branches: [],
    unsent: null,
    hooks: [],
    model: null,
  };
  const add = async (read: () => Promise<Partial<PlaybookStatus>>): Promise<void> => {
    const part = await orError(read);
    // A misspelt name is the user's slip, and no state of the repository.
    if (isAceError(part, "no-playbook") && part.data.meant) throw part;
    if (isAceError(part, "no-playbook")) status.exists = false;
    else if (!(part instanceof Error)) Object.assign(status, part);
    else status.problems = [...new Set([...status.problems, withRemedy(part)])];
  };
  await add(() => contents(open));
  if (!location.inRepository) return status;
  await add(async () => {
    const store = await openStore(open);
    await add(() => waiting(store));
    await add(() => hooks(store, open.cwd));
    await add(() => blocksStatus(store, status.findings));
    await add(() => unmerged(store, status));
    return {};
  });
  return status;
}

async function contents(open: StoreOptions): Promise<Partial<PlaybookStatus>> {
  const { bullets, tokens, findings } = await check(open, {});
  // Its warnings would repeat the findings.
  const { playbook, config } = await readPlaybook({ ...open, warn: () => undefined });
  const { margin } = resolveSettings(config);
  const hidden = { held: 0, deprecated: 0, harmful: 0 };
  for (const bullet of playbook.bullets) {
    const why = whyHidden(bullet, margin);
    if (why) hidden[why]++;
  }
  return { bullets, tokens, findings, hidden };
}

async function waiting(store: Store): Promise<Partial<PlaybookStatus>> {
  const review = await openReview(store, {});
  const pushedOps = new Set(
    review.branches.flatMap(({ left, pushed }) => opsIn(left.filter(({ key }) => pushed.has(key)))),
  );
  // A merge would leave a held lesson held, so that one still waits for a person.
  const isRequested = ({ branch, held, ops }: ReviewItem): boolean =>
    branch !== null && !held && ops.every((op) => pushedOps.has(op));
  const opened = new Map(review.branches.map(({ branch }) => [branch.name, branch]));
  const branches = (await sync(store, { dryRun: true })).map(
    ({ branch, base, status, pending, landed, unpushed }): BranchState => ({
      branch,
      base,
      pending,
      landed,
      needsSync: status === "replayed" || status === "deleted",
      onRemote: Boolean(opened.get(branch)?.remoteTip),
      wasPushed: Boolean(opened.get(branch)?.remoteTip ?? opened.get(branch)?.notes.seen),
      unpushed,
    }),
  );
  const outbox = (await findRemote(store.repo)) ? await unsent(store) : null;
  return {
    review: countItems(review.items.filter((item) => !isRequested(item))),
    requested: countItems(review.items.filter(isRequested)),
    branches,
    unsent: outbox?.name ?? null,
  };
}

function countItems(items: readonly ReviewItem[]): ItemCounts {
  const votes = items.filter(
    ({ branch, ops }) => branch !== null && ops.every(({ op }) => op === "vote"),
  ).length;
  return { lessons: items.length - votes, votes };
}

async function unmerged(store: Store, { blocks }: BlocksStatus): Promise<Partial<PlaybookStatus>> {
  const own = new Set([store.path, store.rejectedPath, ...blocks.map(({ file }) => file)]);
  const results = await resolve(store, { dryRun: true });
  return { unmerged: results.filter(({ path }) => own.has(path)) };
}

async function hooks(store: Store, cwd: string): Promise<Partial<PlaybookStatus>> {
  return {
    hooks: (await hookStatus(store, cwd)).installed,
    model: modelName(storedChoice(store) ?? {}),
  };
}
