import { reviewBranchName } from "../branches/review-branch.js";
import type { BulletEffect } from "../effect/bullet-effect.js";
import { effectsOnRecord } from "../effect/on-record.js";
import { resolveCommit } from "../git/refs.js";
import { type Bullet, confidence, whyHidden } from "../playbook/bullet.js";
import { idsOf, timesSeenAgain } from "../playbook/ops.js";
import { type Change, type History, readHistory, warnIfShallow } from "../store/history.js";
import { snapshotAt } from "../store/snapshot.js";
import { openStore, type Store, type StoreOptions } from "../store/store.js";
import { hintOptions } from "../system/hint.js";
import { inAnotherPlaybook } from "./other-playbook.js";
import { readPlaybook, unknownBullet } from "./read.js";
import { resolveSettings } from "./settings.js";
import { findStale, type StaleBullet, whyStale } from "./stale.js";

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

/** The playbook that has or once had a bullet: this branch's, or else the review branch's. */
interface Whereabouts extends Pick<History, "tip" | "changes">, Pick<Story, "pendingOn"> {
  store: Store | null;
  margin: number;
  bullets: readonly Bullet[];
}

/** Throws if neither knows the id. */
export async function locateBullet(options: StoreOptions, id: string): Promise<Whereabouts> {
  const { location, playbook, config } = await readPlaybook(options);
  const store = location.inRepository ? await openStore(options) : null;
  const knows = ({ bullets, changes }: Whereabouts): boolean =>
    bullets.some((each) => each.id === id) ||
    changes.some(({ ops }) => ops.some((op) => idsOf(op).includes(id)));
  const { tip, changes } = store ? await historyAtHead(store) : { tip: null, changes: [] };
  const { margin } = resolveSettings(config);
  const here = { store, margin, bullets: playbook.bullets, tip, changes, pendingOn: null };
  if (knows(here)) return here;
  if (store) {
    const pendingOn = reviewBranchName(store, "learn");
    const { playbook, history } = await snapshotAt(store, `refs/heads/${pendingOn}`);
    const pending = { ...history, store, margin, bullets: playbook.bullets, pendingOn };
    if (knows(pending)) return pending;
  }
  throw (
    (await inAnotherPlaybook(location, id)) ??
    unknownBullet(id, location.path, hintOptions(location))
  );
}

export async function show(options: StoreOptions, id: string): Promise<Story> {
  const { store, margin, bullets, tip, changes, pendingOn } = await locateBullet(options, id);
  const bullet = bullets.find((each) => each.id === id) ?? null;
  const effects =
    store && bullet
      ? await effectsOnRecord(store, { bullets, changes, wanted: new Set([id]) })
      : [];
  const stale = store && bullet ? await findStale(store, [bullet], { tip, changes }) : [];
  return {
    id,
    bullet,
    confidence: bullet && confidence(bullet),
    seenAgain: timesSeenAgain(changes.flatMap(({ ops }) => ops)).get(id) ?? 0,
    hidden: bullet && whyHidden(bullet, margin),
    pendingOn,
    effect: effects.find((each) => each.id === id) ?? null,
    stale: stale.flatMap(({ names }) => names),
    history: changes.flatMap((change) => {
      const ops = change.ops.filter((op) => idsOf(op).includes(id));
      return ops.length > 0 ? [{ ...change, ops }] : [];
    }),
  };
}

export const WHY_HIDDEN = {
  held: "It is not rendered until a person approves it.",
  deprecated: "It is deprecated, so it is not rendered.",
  harmful: "It has done more harm than good, so it is not rendered.",
};

export function staleNote({ stale }: Story): string | null {
  return stale.length > 0 ? `It is stale: ${whyStale(stale)}.` : null;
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
