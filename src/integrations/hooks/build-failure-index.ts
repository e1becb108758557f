import { hashed } from "../../learn/observe/signature.js";
import { type Bullet, whyHidden } from "../../playbook/bullet.js";
import { indentedText } from "../../playbook/bullet-line.js";
import { standingAlone } from "../../playbook/forbidding.js";
import { opsIn } from "../../playbook/ops.js";
import { statedScope } from "../../render/render.js";
import { isPinned } from "../../render/select.js";
import { type History, survivorsIn } from "../../store/history.js";
import { snapshotAt } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { visible } from "../../text/plain.js";
import { bulletsForAgent, type Reader } from "../../workflows/render.js";
import { cachedIndex, type FailureIndex, PLACEHOLDER } from "./failure-index.js";

/** From the cache, or else from the work tree's bullets and the trailers in this branch's history. */
export async function currentIndex(store: Store, open: Reader): Promise<FailureIndex> {
  const cache = cachedIndex(store.repo, store);
  const { bullets, margin, isOnTrial } = await bulletsForAgent(open);
  const known = !isOnTrial && cache.read();
  if (known) return known;
  const { playbook, history } = await snapshotAt(store, "HEAD");
  const index = indexOf(bullets, margin, history);
  const committed = new Set(playbook.bullets.map(({ id }) => id));
  const isCommitted =
    committed.size === bullets.length && bullets.every(({ id }) => committed.has(id));
  if (!isOnTrial) cache.write(index, { isCommitted });
  return index;
}

function indexOf(bullets: readonly Bullet[], margin: number, { changes }: History): FailureIndex {
  const present = new Set(bullets.map(({ id }) => id));
  const survivors = survivorsIn(changes);
  // A merge may have been undone, and a survivor merged in its turn.
  const presentId = (id: string | undefined, passed: string[] = []): string | undefined => {
    if (!id || present.has(id)) return id;
    return passed.includes(id) ? undefined : presentId(survivors.get(id), [...passed, id]);
  };
  const signatures: FailureIndex["signatures"] = {};
  const withValues = new Set<string>();
  for (const op of opsIn(changes)) {
    const id = op.op === "add" && presentId(op.id);
    if (!id || !op.signature) continue;
    const key = hashed(op.signature);
    signatures[key] = [...new Set([...(signatures[key] ?? []), id])];
    if (op.signature.includes(PLACEHOLDER)) withValues.add(op.signature);
  }
  return {
    bullets: bullets
      .filter((bullet) => !whyHidden(bullet, margin))
      .map((bullet) => ({
        id: bullet.id,
        text: statedScope(bullet) + indentedText(visible(standingAlone(bullet).text)),
        ...(isPinned(bullet) && { isPinned: true }),
      })),
    signatures,
    withValues: [...withValues],
  };
}
