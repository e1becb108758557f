import { isAceError, orError, withRemedy } from "../../errors.js";
import { findRemote } from "../../git/remote.js";
import { whyHidden } from "../../playbook/bullet.js";
import { locatePlaybook } from "../../store/location.js";
import { readPlaybookFile } from "../../store/playbook-file.js";
import { openStore, type Store, type StoreOptions } from "../../store/store.js";
import { workTreeBlocks } from "../../store/work-tree-blocks.js";
import { check, type Finding } from "../../workflows/check.js";
import { storedChoice } from "../../workflows/model-choice.js";
import { readPlaybook } from "../../workflows/read.js";
import { openReview } from "../../workflows/review/review.js";
import { resolveSettings } from "../../workflows/settings.js";
import { type Synced, sync, unsent } from "../../workflows/sync.js";
import { modelName } from "../hooks/state.js";
import { type HookStatus, hookStatus } from "../hooks/status.js";

export interface PlaybookStatus {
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
  blocks: BlockState[];
  /** Items for `ace review`. `votes` are those that have nothing but votes. */
  review: { lessons: number; votes: number };
  branches: BranchState[];
  /** The remote's branch that `learn --push` could not reach. */
  unsent: string | null;
  hooks: HookStatus["installed"];
  /** What `ace setup` stored for `learn --sessions`. Null stands for rules, or for no choice. */
  model: string | null;
}

export interface BlockState {
  /** From the root. */
  file: string;
  /** One that is `frozen` gains no lessons, as it was made with --rev or by an earlier release. */
  state: "current" | "outdated" | "frozen" | "damaged";
}

export interface BranchState extends Pick<Synced, "branch" | "base" | "pending" | "landed"> {
  needsSync: boolean;
  /** Whether the remote has the branch, as last fetched. */
  onRemote: boolean;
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
    review: { lessons: 0, votes: 0 },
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
    await add(() => blocks(store, status.findings));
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
  const votes = review.items.filter(
    ({ branch, ops }) => branch !== null && ops.every(({ op }) => op === "vote"),
  ).length;
  const branches = (await sync(store, { dryRun: true })).map(
    ({ branch, base, status, pending, landed, unpushed }): BranchState => ({
      branch,
      base,
      pending,
      landed,
      needsSync: status === "replayed" || status === "deleted",
      onRemote: review.branches.some(
        (each) => each.branch.name === branch && each.branch.remoteTip,
      ),
      unpushed,
    }),
  );
  const outbox = (await findRemote(store.repo)) ? await unsent(store) : null;
  return {
    review: { lessons: review.items.length - votes, votes },
    branches,
    unsent: outbox?.name ?? null,
  };
}

async function hooks(store: Store, cwd: string): Promise<Partial<PlaybookStatus>> {
  return {
    hooks: (await hookStatus(store, cwd)).installed,
    model: modelName(storedChoice(store) ?? {}),
  };
}

async function blocks(store: Store, findings: Finding[]): Promise<Partial<PlaybookStatus>> {
  const { bullets = [] } = readPlaybookFile(store.file, store.path) ?? {};
  const { files, faults } = await workTreeBlocks(store, bullets);
  const outdated = findings.filter(({ kind, level }) => kind === "block" && level === "error");
  const states = files.map(({ path, followsPlaybook }): BlockState => {
    if (outdated.some(({ file }) => file === path)) return { file: path, state: "outdated" };
    return { file: path, state: followsPlaybook ? "current" : "frozen" };
  });
  const damaged = [...faults.keys()].map((file): BlockState => ({ file, state: "damaged" }));
  return { blocks: [...states, ...damaged] };
}
