import { applyOps } from "../playbook/apply.js";
import { type Bullet, hasFlag, isVotedDown, sameWords, whyHidden } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import type { Draft } from "../playbook/draft.js";
import { standsFor } from "../playbook/fingerprinted.js";
import { updateOp } from "../playbook/ops.js";
import { joinedScope, scopeOf, withScope } from "../playbook/scope.js";
import { render, renderBullet } from "../render/render.js";
import { bestFirst } from "../render/select.js";
import { countTokens } from "../text/tokens.js";
import type { Pair } from "./pairs.js";

/** One merge, prune or rewording, which becomes one delta. */
export interface PlannedStep {
  ops: Op[];
  why: string;
  /** The model that chose a rewording's words. */
  by?: string;
}

/**
 * Every bullet that goes is a duplicate of the very one that stays, and not just of a go-between.
 */
export function planMerges(duplicates: readonly Pair[], draft: Draft): PlannedStep[] {
  const groups = new Map<string, string[]>();
  const gone = new Set<string>();
  for (const [{ bullet: whole }, { bullet: part }] of duplicates) {
    if (gone.has(whole.id) || gone.has(part.id) || groups.has(part.id)) continue;
    gone.add(part.id);
    if (!groups.get(whole.id)?.push(part.id)) groups.set(whole.id, [part.id]);
  }
  return [...groups].map(([id, from]) => {
    const survivor = draft.get(id) as Bullet;
    const bullets = from.flatMap((each) => draft.get(each) ?? []);
    const scope = joinedScope([survivor, ...bullets]);
    const tagging = updateOp(survivor, {
      ...survivor,
      flags: sameWords(scope, scopeOf(survivor))
        ? survivor.flags
        : withScope(survivor.flags, scope),
      tags: [...new Set([survivor, ...bullets].flatMap(({ tags }) => tags))],
    });
    const ops: Op[] = [{ op: "merge", id, from, bullets }, ...(tagging ? [tagging] : [])];
    return { ops: applyOps(draft, ops).applied, why: `${id} says the same` };
  });
}

export function planPrune(draft: Draft, bullet: Bullet, why: string): PlannedStep {
  const op: Op = { op: "remove", id: bullet.id, reason: "prune", bullet };
  return { ops: applyOps(draft, [op]).applied, why };
}

interface PruneOptions {
  margin: number;
  budget?: number;
  /** The bullets that a person chose to keep. */
  kept: ReadonlySet<string>;
}

export function planPrunes(draft: Draft, { margin, budget, kept }: PruneOptions): PlannedStep[] {
  const steps: PlannedStep[] = [];
  const prune = (bullet: Bullet, why: string): void => {
    steps.push(planPrune(draft, bullet, why));
  };
  const prunable = (): Bullet[] =>
    draft
      .bullets()
      .filter(
        (bullet) =>
          !hasFlag(bullet, "pinned") && !kept.has(bullet.id) && draft.get(bullet.id) === bullet,
      );
  for (const bullet of prunable()) {
    if (hasFlag(bullet, "deprecated")) prune(bullet, "it is deprecated");
    else if (isVotedDown(bullet, margin) && !hasFlag(bullet, "contested"))
      prune(bullet, `harmful=${bullet.harmful} against helpful=${bullet.helpful}`);
  }
  if (budget === undefined) return steps;
  const queue = prunable()
    .filter((bullet) => whyHidden(bullet, margin) === null)
    .sort((a, b) => bestFirst(b, a))
    .values();
  // Headings go with their last bullet and estimates do not quite add up, so it is measured again.
  for (
    let over = tokensOf(draft.bullets(), margin) - budget;
    over > 0;
    over = tokensOf(draft.bullets(), margin) - budget
  ) {
    for (let freed = 0; freed < over * 0.8; ) {
      const bullet = queue.next().value;
      if (!bullet) return steps;
      freed += countTokens(renderBullet(bullet));
      prune(bullet, `it is among the least useful, and the budget is ${budget} tokens`);
    }
  }
  return steps;
}

export function tokensOf(bullets: readonly Bullet[], margin: number): number {
  return countTokens(render(bullets, { margin }).text);
}

/**
 * Whether a step still holds: nothing that it touches was pinned, reworded, given another scope
 * or found helpful since.
 */
export function stillFits(ops: readonly Op[], draft: Draft): boolean {
  const isAsItWas = (then: Bullet): boolean => {
    const now = draft.get(then.id);
    if (!now) return true;
    const isAsScoped = sameWords(scopeOf(then), scopeOf(now));
    return standsFor(then.text, now.text) && isAsScoped && !hasFlag(now, "pinned");
  };
  return ops.every((op) => {
    const now = draft.get(op.id);
    if (!now || hasFlag(now, "pinned")) return false;
    if (op.op === "remove")
      return (
        isAsItWas(op.bullet) && now.helpful - now.harmful <= op.bullet.helpful - op.bullet.harmful
      );
    if (op.op === "update") return op.text === undefined || standsFor(op.before.text, now.text);
    return op.op !== "merge" || op.bullets.every(isAsItWas);
  });
}
