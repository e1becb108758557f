import type { Bullet } from "./bullet.js";
import { withOutgoing } from "./bullet-texts.js";
import { bulletsAfter } from "./bullets-after.js";
import type { Op, OpOf } from "./delta.js";
import { isFingerprintText, standsFor } from "./fingerprinted.js";
import { addedBullet, addOp } from "./ops.js";

/** The ops that undo these. A bullet that they added is rejected, so that it stays gone. */
export function invertOps(ops: readonly Op[]): Op[] {
  return ops.toReversed().flatMap((op): Op[] => {
    switch (op.op) {
      case "add":
        return [rejectOp(addedBullet(op))];
      case "remove":
        return [addOp(op.bullet)];
      case "vote":
        return [takeBack(op.id, [op])];
      case "merge":
        return [...op.bullets.map((bullet) => addOp(bullet)), takeBack(op.id, op.bullets)];
      default: {
        const { op: _, id, before, evidence: __, ...after } = op;
        return [{ op: "update", id, ...before, before: after }];
      }
    }
  });
}

/**
 * Puts back the text that a prune, a merge or an edit recorded by a fingerprint, so that any clone
 * can undo it. `earlier` gives the ops that came before these. A rejected text stays withheld.
 */
export function withEarlierTexts(ops: readonly Op[], earlier: () => readonly Op[]): Op[] {
  let bullets: Map<string, Bullet> | undefined;
  const whole = (bullet: Bullet): Bullet => {
    if (!isFingerprintText(bullet.text)) return bullet;
    bullets ??= bulletsAfter([], earlier());
    const found = bullets.get(bullet.id);
    const { helpful, harmful } = bullet;
    return found && standsFor(bullet.text, found.text) ? { ...found, helpful, harmful } : bullet;
  };
  return ops.map((op) => (isRejection(op) ? op : withOutgoing(op, whole)));
}

export function rejectOp(bullet: Bullet): Op {
  return { op: "remove", id: bullet.id, reason: "reject", bullet };
}

export function isRejection(op: Op): op is OpOf<"remove"> & { reason: "reject" } {
  return op.op === "remove" && op.reason === "reject";
}

/** A vote that takes these counts off a bullet. */
export function takeBack(id: string, counts: readonly Pick<Bullet, "helpful" | "harmful">[]): Op {
  const less = (name: "helpful" | "harmful"): number =>
    counts.reduce((sum, each) => sum - each[name], 0);
  return { op: "vote", id, helpful: less("helpful"), harmful: less("harmful") };
}
