import { hashed } from "../../learn/observe/signature.js";
import { indexBy } from "../../lists.js";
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
import { FailureIndex, PLACEHOLDER } from "./failure-index.js";
import { IndexCache } from "./index-cache.js";

/** From the cache, or else from the work tree's bullets and the trailers in this branch's history. */
export async function currentIndex(store: Store, open: Reader): Promise<FailureIndex> {
  const cache = new IndexCache(store.repo, store);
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
  const signed = opsIn(changes).flatMap((op) =>
    op.op === "add" && op.signature ? { id: op.id, signature: op.signature } : [],
  );
  const byBullet = indexBy(signed, ({ id }) => [presentId(id) ?? ""]);
  const shown = bullets.filter((bullet) => !whyHidden(bullet, margin));
  return FailureIndex.of(
    shown.map((bullet) => {
      const signatures = [...new Set(byBullet.get(bullet.id)?.map(({ signature }) => signature))];
      const withValues = signatures.filter((signature) => signature.includes(PLACEHOLDER));
      return {
        id: bullet.id,
        text: statedScope(bullet) + indentedText(visible(standingAlone(bullet).text)),
        ...(isPinned(bullet) && { isPinned: true }),
        signatures: signatures.map(hashed),
        ...(withValues.length > 0 && { withValues }),
      };
    }),
  );
}
