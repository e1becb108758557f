import { type Bullet, whyHidden } from "../../playbook/bullet.js";
import { opsIn, timesSeenAgain } from "../../playbook/ops.js";
import { matching } from "../../render/select.js";
import type { Change } from "../../store/history.js";
import { folded } from "../../text/plain.js";
import { type EffectLine, VERDICT_ORDER } from "./effects.js";

export const SORTS = ["playbook", "newest", "effect"] as const;

export interface ListedBullet {
  bullet: Bullet;
  hidden: ReturnType<typeof whyHidden>;
  seenAgain: number | undefined;
  effect: EffectLine | undefined;
}

interface ListingFacts {
  bullets: readonly Bullet[];
  margin: number;
  changes: readonly Change[];
  effects: ReadonlyMap<string, EffectLine>;
}

/** The bullets that match what was typed, in the order asked for. */
export function listBullets(
  { bullets, margin, changes, effects }: ListingFacts,
  typed: string,
  sort: (typeof SORTS)[number],
): ListedBullet[] {
  const ops = opsIn(changes);
  const seenAgain = timesSeenAgain(ops);
  // A bullet that was restored is as old as its first add, and one that no commit has is the newest.
  const addedAt = new Map<string, number>();
  for (const [at, { op, id }] of ops.entries())
    if (op === "add" && !addedAt.has(id)) addedAt.set(id, at);
  const rank = {
    playbook: () => 0,
    newest: (id: string) => -(addedAt.get(id) ?? ops.length),
    effect: (id: string) => VERDICT_ORDER.indexOf(effects.get(id)?.verdict ?? "unknown"),
  }[sort];
  return asTyped(bullets, typed)
    .toSorted((a, b) => rank(a.id) - rank(b.id))
    .map((bullet) => ({
      bullet,
      hidden: whyHidden(bullet, margin),
      seenAgain: seenAgain.get(bullet.id),
      effect: effects.get(bullet.id),
    }));
}

/** A word that is only half typed matches none by relevance, so plain containment counts too. */
function asTyped(bullets: readonly Bullet[], typed: string): readonly Bullet[] {
  if (!typed.trim()) return bullets;
  const wanted = folded(typed);
  const containing = bullets.filter(({ id, text }) => folded(id + text).includes(wanted));
  return [...new Set([...matching(bullets, typed), ...containing])];
}
