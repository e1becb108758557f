import { localPath, type Repository } from "../git/repository.js";
import { indexBy } from "../lists.js";
import type { Counters } from "../playbook/counters.js";
import type { Delta, Op } from "../playbook/delta.js";
import type { Change } from "./change.js";
import type { History } from "./history.js";
import { appendLines, readJsonLines } from "./json-lines.js";
import { namesFor } from "./location.js";
import type { Store } from "./store.js";

/**
 * This clone's note of a delta that it committed, for when Git drops the trailer. It has none of
 * the bullets' text.
 */
export interface WrittenDelta extends Omit<Delta, "ops" | "note"> {
  /** In whole seconds, as a commit's date is. */
  writtenAt: number;
  /** Whether it went to a review branch or the outbox. */
  isProposal: boolean;
  effects: { op: Op["op"]; id: string; helpful: number; harmful: number }[];
}

function pathOf(repo: Repository): string {
  return localPath(repo, "cache", "written.jsonl");
}

export function noteWrittenDeltas(
  repo: Repository,
  deltas: readonly Delta[],
  { isProposal }: Pick<WrittenDelta, "isProposal">,
): void {
  const writtenAt = Math.floor(Date.now() / 1000);
  const notes = deltas
    .filter(({ kind, ops }) => kind === "learn" || ops.some(({ op }) => op === "vote"))
    .map(({ ops, note: _, ...delta }): WrittenDelta => {
      const effects = ops.map((op) => ({
        op: op.op,
        id: op.id,
        helpful: op.op === "vote" ? op.helpful : 0,
        harmful: op.op === "vote" ? op.harmful : 0,
      }));
      return { ...delta, writtenAt, isProposal, effects };
    });
  appendLines(pathOf(repo), notes);
}

/** What this clone wrote to the playbook, and this history has no trailer for. */
export function absentDeltas({ repo, name }: Store, { changes, renames }: History): WrittenDelta[] {
  const names = [name, ...renames.map(({ from }) => namesFor(from).name)];
  const seen = new Set(changes.map(({ delta }) => delta?.id));
  return readJsonLines<WrittenDelta>(pathOf(repo)).filter(
    ({ id, playbook }) => names.includes(playbook) && seen.size < seen.add(id).size,
  );
}

/**
 * The learned deltas whose work is in a commit that lost their trailers, as after `--amend -m`.
 * One that was thrown away, as by `git reset --hard`, is not among them, and can be learned again.
 */
export function deltasWithoutTrailers(store: Store, history: History): Delta[] {
  if (history.changes.every(({ delta }) => delta)) return [];
  return findSquashed(absentDeltas(store, history), history.changes).map(({ delta }) => delta);
}

/** Those of these learned deltas that a later change by hand repeats, each with that commit. */
export function findSquashed(
  absent: readonly WrittenDelta[],
  changes: readonly Change[],
): { commit: string; delta: Delta }[] {
  if (absent.length === 0) return [];
  const byHand = changes.flatMap(({ commit, delta, ops, committedAt = 0 }) =>
    delta ? [] : ops.map((op) => ({ op, commit, committedAt, left: countersIn(op) })),
  );
  const byBullet = indexBy(byHand, ({ op }) => [op.id]);
  return absent.flatMap(({ writtenAt, isProposal: _, effects, ...delta }) => {
    if (!delta.source) return [];
    const matches = effects.flatMap(({ op: kind, id, helpful, harmful }) => {
      const match = byBullet.get(id)?.find(({ op, committedAt, left }) => {
        if (committedAt < writtenAt) return false;
        if (kind === "vote") return left.helpful >= helpful && left.harmful >= harmful;
        return op.op === kind;
      });
      if (!match) return [];
      // Each vote in the commit stands for one log only.
      match.left.helpful -= helpful;
      match.left.harmful -= harmful;
      return [match];
    });
    const [first] = matches;
    const ops = matches.map(({ op }) => op);
    return first ? [{ commit: first.commit, delta: { ...delta, ops } }] : [];
  });
}

function countersIn(op: Op): Counters {
  const { helpful = 0, harmful = 0 } = op.op === "add" || op.op === "vote" ? op : {};
  return { helpful, harmful };
}
