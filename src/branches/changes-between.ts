import { readFilesAt } from "../git/read-objects.js";
import { resolveCommit } from "../git/refs.js";
import type { Bullet } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { groundsOf, opsBetween } from "../playbook/ops.js";
import { readHistory, survivorsIn } from "../store/history.js";
import { playbookFromBytes, readPlaybookFile } from "../store/playbook-file.js";
import type { Store } from "../store/store.js";

/** The net change to each bullet, with what history knows of it. A null `to` is the work tree. */
export async function changesBetween(
  store: Store,
  from: string | null,
  to: string | null,
): Promise<Op[]> {
  const bulletsAt = async (commit: string | null): Promise<readonly Bullet[]> =>
    playbookFromBytes((await readFilesAt(store.repo, commit, [store.path]))[0], store.path).bullets;
  const tip = to ?? (await resolveCommit(store.repo, "HEAD"));
  const after =
    (to ? undefined : readPlaybookFile(store.file, store.path)?.bullets) ?? (await bulletsAt(tip));
  const ops = opsBetween(await bulletsAt(from), after);
  const earlier = new Set((await readHistory(store, from)).changes.map(({ commit }) => commit));
  const changes = (await readHistory(store, tip)).changes.filter(
    ({ commit }) => !earlier.has(commit),
  );
  const latest = new Map(
    changes.flatMap((change) => change.ops.map((op) => [`${op.op} ${op.id}`, op] as const)),
  );
  const explained = ops.map((op): Op => {
    const known = latest.get(`${op.op} ${op.id}`);
    if (op.op === "remove" && known?.op === "remove") return { ...op, reason: known.reason };
    if (op.op === "add" && known?.op === "add") return { ...op, ...groundsOf(known) };
    return op.op !== "vote" && known && "evidence" in known
      ? ({ ...op, evidence: known.evidence } as Op)
      : op;
  });
  return withMerges(explained, survivorsIn(changes), new Set(after.map(({ id }) => id)));
}

/** In the file, a merge looks like removals, and votes for the survivor. */
function withMerges(
  ops: readonly Op[],
  survivors: ReadonlyMap<string, string>,
  live: ReadonlySet<string>,
): Op[] {
  const merged = new Map<string, Bullet[]>();
  const rest = ops.filter((op) => {
    const survivor = survivors.get(op.id);
    if (op.op !== "remove" || !survivor || !live.has(survivor)) return true;
    merged.set(survivor, [...(merged.get(survivor) ?? []), op.bullet]);
    return false;
  });
  const ownVotes = rest.flatMap((op): Op[] => {
    if (op.op !== "vote") return [op];
    const brought = (name: "helpful" | "harmful"): number =>
      (merged.get(op.id) ?? []).reduce((sum, bullet) => sum + bullet[name], 0);
    const [helpful, harmful] = [op.helpful - brought("helpful"), op.harmful - brought("harmful")];
    return helpful || harmful ? [{ ...op, helpful, harmful }] : [];
  });
  return [
    ...ownVotes,
    ...[...merged].map(
      ([id, bullets]): Op => ({
        op: "merge",
        id,
        from: bullets.map((bullet) => bullet.id),
        bullets,
      }),
    ),
  ];
}
