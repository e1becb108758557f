import { Authorship } from "../../learn/authorship.js";
import { RULES } from "../../learn/rule-reflector.js";
import { type Bullet, hasFlag, isVotedDown, whyHidden } from "../../playbook/bullet.js";
import type { Delta, OpOf } from "../../playbook/delta.js";
import { deltasIn } from "../../store/history.js";
import type { Snapshot } from "../../store/snapshot.js";
import type { ReviewItem } from "./items.js";

interface Cast {
  op: OpOf<"vote">;
  delta: Delta;
}

/**
 * The bullets whose harmful votes a person should judge. A `contested` one is still in the prompt.
 * The others were hidden by votes with no `basis`, which the rules cast for any failed call or run.
 */
export function votedDownItems({ playbook, history }: Snapshot, margin: number): ReviewItem[] {
  const bullets = playbook.bullets.filter(
    (bullet) =>
      whyHidden(bullet, margin) === "harmful" ||
      (hasFlag(bullet, "contested") && !whyHidden(bullet, margin) && isVotedDown(bullet, margin)),
  );
  if (bullets.length === 0) return [];
  const deltas = deltasIn(history);
  const authorship = new Authorship(deltas);
  const against = standingVotesAgainst(deltas);
  return bullets.flatMap((bullet) => {
    const isContested = hasFlag(bullet, "contested");
    const isDoubtful = ({ op, delta }: Cast): boolean =>
      isContested || (!op.basis && (delta.reflector === RULES || authorship.isPersons(bullet)));
    const votes = (against.get(bullet.id) ?? []).filter(isDoubtful);
    const cast = votes.reduce((sum, { op }) => sum + op.harmful, 0);
    if (!isContested && cast < votesToClear(bullet, margin)) return [];
    return {
      id: bullet.id,
      branch: null,
      bullet,
      held: false,
      votedDown: {
        hidden: !isContested,
        votes: Math.min(bullet.harmful, Math.max(cast, votesToClear(bullet, margin))),
      },
      ops: votes.map(({ op }) => op),
      deltas: votes.map(({ delta }) => delta),
    };
  });
}

function votesToClear({ helpful, harmful }: Bullet, margin: number): number {
  return harmful - helpful - margin + 1;
}

/** By bullet, the harmful votes that ace cast and that nobody has taken back. */
function standingVotesAgainst(deltas: readonly Delta[]): Map<string, Cast[]> {
  const against = new Map<string, Cast[]>();
  for (const delta of deltas) {
    for (const op of delta.ops) {
      if (op.op === "merge")
        against.set(
          op.id,
          [op.id, ...op.from].flatMap((id) => against.get(id) ?? []),
        );
      if (op.op !== "vote") continue;
      const votes = against.get(op.id) ?? [];
      against.set(op.id, votes);
      if (op.harmful < 0) votes.splice(0, -op.harmful);
      else if (op.harmful > 0 && delta.kind === "learn") votes.push({ op, delta });
    }
  }
  return against;
}
