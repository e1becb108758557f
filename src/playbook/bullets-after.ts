import { type Bullet, carryWords } from "./bullet.js";
import type { Counters } from "./counters.js";
import type { Op } from "./delta.js";
import { addedBullet, byId } from "./ops.js";
import { carryFlags } from "./scope.js";

/**
 * The bullets that recorded ops should have left, by id. It has no layout and checks nothing, so
 * it is quick enough for a whole history. A vote for a bullet that was merged away goes to the
 * survivor.
 */
export function bulletsAfter(
  start: readonly Bullet[],
  ops: readonly Op[],
  earlierSurvivors: ReadonlyMap<string, string> = new Map(),
): Map<string, Bullet> {
  const bullets = byId(start);
  const survivors = new Map(earlierSurvivors);
  const count = (id: string, votes: Counters): void => {
    let at: string | undefined = id;
    for (let hops = survivors.size; at && !bullets.has(at) && hops > 0; hops--)
      at = survivors.get(at);
    const bullet = at && bullets.get(at);
    if (!bullet) return;
    bullets.set(bullet.id, {
      ...bullet,
      helpful: Math.max(0, bullet.helpful + votes.helpful),
      harmful: Math.max(0, bullet.harmful + votes.harmful),
    });
  };
  for (const op of ops) {
    const bullet = bullets.get(op.id);
    if (op.op === "vote") count(op.id, op);
    else if (op.op === "remove") bullets.delete(op.id);
    else if (op.op === "add") bullets.set(op.id, bullet ?? addedBullet(op));
    else if (op.op === "merge") {
      for (const gone of op.from.flatMap((id) => bullets.get(id) ?? [])) {
        bullets.delete(gone.id);
        survivors.set(gone.id, op.id);
        count(op.id, gone);
      }
    } else if (bullet) {
      const { text = bullet.text, section = bullet.section, before } = op;
      const flags = carryFlags(bullet.flags, before.flags ?? [], op.flags ?? []);
      const tags = carryWords(bullet.tags, before.tags ?? [], op.tags ?? []);
      bullets.set(op.id, { ...bullet, text, section, flags, tags });
    }
  }
  return bullets;
}
