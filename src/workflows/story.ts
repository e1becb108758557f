import { reviewBranchName } from "../branches/review-branch.js";
import type { BulletEffect } from "../effect/bullet-effect.js";
import { effectsOnRecord } from "../effect/on-record.js";
import { resolveCommit } from "../git/refs.js";
import { type Bullet, confidence, whyHidden } from "../playbook/bullet.js";
import { idsOf, timesSeenAgain } from "../playbook/ops.js";
import { type Change, type History, readHistory, warnIfShallow } from "../store/history.js";
import { snapshotAt } from "../store/snapshot.js";
import { openStore, type Store, type StoreOptions } from "../store/store.js";
import { readPlaybook, unknownBullet } from "./read.js";
import { resolveSettings } from "./settings.js";
import { describeAllStale, findStale, type StaleBullet } from "./stale.js";

export interface Story {
  id: string;
  /** Null when it is no longer in the playbook. */
  bullet: Bullet | null;
  confidence: number | null;
  /** How many of its helpful votes only say that its lesson came up again. */
  seenAgain: number;
  /** Why `render` leaves it out, if it does. */
  hidden: ReturnType<typeof whyHidden>;
  /** The review branch, if it is only there so far. */
  pendingOn: string | null;
  /** What the runs on record show of it. Null if there are none. */
  effect: BulletEffect | null;
  /** The files, folders and scripts that it names, and that are gone. */
  stale: StaleBullet[];
  /** Oldest first, each with only the ops on this bullet. */
  history: Change[];
}

async function historyAtHead(store: Store): Promise<History> {
  warnIfShallow(store);
  return readHistory(store, await resolveCommit(store.repo, "HEAD"));
}

/** What happened to the playbook, newest first. */
export async function log(store: Store, limit = Number.POSITIVE_INFINITY): Promise<Change[]> {
  return (await historyAtHead(store)).changes.toReversed().slice(0, limit);
}

export async function show(options: StoreOptions, id: string): Promise<Story> {
  const { location, playbook, config } = await readPlaybook(options);
  const store = location.inRepository ? await openStore(options) : null;
  const tell = async (
    bullets: readonly Bullet[],
    { tip, changes }: Pick<History, "tip" | "changes">,
    pendingOn: string | null,
  ): Promise<Story | null> => {
    const bullet = bullets.find((each) => each.id === id) ?? null;
    const history = changes.flatMap((change) => {
      const ops = change.ops.filter((op) => idsOf(op).includes(id));
      return ops.length > 0 ? [{ ...change, ops }] : [];
    });
    const hidden = bullet && whyHidden(bullet, resolveSettings(config).margin);
    const seenAgain = timesSeenAgain(changes.flatMap(({ ops }) => ops)).get(id) ?? 0;
    const effects =
      store && bullet
        ? await effectsOnRecord(store, { bullets, changes, wanted: new Set([id]) })
        : [];
    const stale = store && bullet ? await findStale(store, [bullet], { tip, changes }) : [];
    return bullet || history.length > 0
      ? {
          id,
          bullet,
          confidence: bullet && confidence(bullet),
          seenAgain,
          hidden,
          pendingOn,
          effect: effects.find((each) => each.id === id) ?? null,
          stale: stale.flatMap(({ names }) => names),
          history,
        }
      : null;
  };
  const past = store ? await historyAtHead(store) : { tip: null, changes: [] };
  let story = await tell(playbook.bullets, past, null);
  if (!story && store) {
    const branch = reviewBranchName(store, "learn");
    const pending = await snapshotAt(store, `refs/heads/${branch}`);
    story = await tell(pending.playbook.bullets, pending.history, branch);
  }
  if (!story) throw unknownBullet(id, location.path);
  return story;
}

export const WHY_HIDDEN = {
  held: "It is not rendered until a person approves it.",
  deprecated: "It is deprecated, so it is not rendered.",
  harmful: "It has done more harm than good, so it is not rendered.",
};

export function whyStale({ stale }: Story): string {
  return stale.length > 0 ? `It is stale: it names ${describeAllStale(stale)}.` : "";
}

export function originOf({ delta, author, subject }: Change): string {
  if (!delta) return `by ${author}, without ace: ${subject}`;
  if (delta.kind === "learn" && delta.source) {
    return `learned from ${delta.source.name} (source ${delta.source.id}) by ${delta.reflector}`;
  }
  if (delta.sources) return `learned from several runs by ${delta.reflector}`;
  if (delta.kind === "import") return `imported from ${delta.source?.name} by ${author}`;
  return `${delta.kind} by ${author}${delta.note ? `: ${delta.note}` : ""}`;
}
