import { type Bullet, sameWords, whyHidden } from "./bullet.js";
import type { Delta, OpOf } from "./delta.js";
import { carryFlags, scopeOf } from "./scope.js";

export interface CastVote {
  op: OpOf<"vote">;
  delta: Delta;
}

/** Tells what ace did by itself from what a person wrote, imported, accepted or voted. */
export class Authorship {
  /** The text that ace gave each bullet on which no person has had a say. */
  private readonly learned = new Map<string, string>();
  /** The flags that deltas have left each bullet with. */
  private readonly flags = new Map<string, string[]>();
  private readonly against = new Map<string, CastVote[]>();

  constructor(deltas: readonly Delta[] = []) {
    for (const delta of deltas) this.add(delta);
  }

  add(delta: Delta): void {
    const { kind, forReview, ops, keeps = [] } = delta;
    // A delta that does not say may have been accepted in a review.
    const isAutomatic = kind === "learn" ? forReview === false : kind === "refine";
    for (const op of ops) {
      if (op.op === "add") this.flags.set(op.id, op.flags ?? []);
      else if (op.op === "update" && op.flags)
        this.flags.set(
          op.id,
          carryFlags(this.flags.get(op.id) ?? [], op.before.flags ?? [], op.flags),
        );
      if (op.op === "vote") this.count({ op, delta });
      else if (op.op === "merge")
        this.against.set(
          op.id,
          [op.id, ...op.from].flatMap((id) => this.votesAgainst(id)),
        );
      else if (op.op === "remove") this.against.delete(op.id);
      else if (!isAutomatic) this.learned.delete(op.id);
      else if (op.text && (op.op === "add" || this.learned.has(op.id)))
        this.learned.set(op.id, op.text);
    }
    for (const id of keeps) this.learned.delete(id);
  }

  /** A text that no delta gave it was written by hand. */
  isPersons({ id, text }: Bullet): boolean {
    return this.learned.get(id) !== text;
  }

  /** So was a scope that no delta gave it. */
  hasPersonsScope(bullet: Bullet): boolean {
    const given = scopeOf({ flags: this.flags.get(bullet.id) ?? [] });
    return this.isPersons(bullet) || !sameWords(given, scopeOf(bullet));
  }

  /** The harmful votes that ace cast, and that no person has taken back or joined since. */
  votesAgainst(id: string): CastVote[] {
    return this.against.get(id) ?? [];
  }

  /** Whether ace's votes keep a person's bullet out of the prompt. */
  isOverruled(bullet: Bullet, margin: number): boolean {
    return (
      whyHidden(bullet, margin) === "harmful" &&
      this.isPersons(bullet) &&
      this.votesAgainst(bullet.id).length > 0
    );
  }

  private count({ op, delta }: CastVote): void {
    if (op.harmful === 0) return;
    const votes = this.votesAgainst(op.id);
    this.against.set(op.id, votes);
    if (op.harmful < 0 && delta.kind !== "recount") votes.splice(0, -op.harmful);
    else if (op.harmful > 0 && delta.kind === "learn") votes.push({ op, delta });
    else if (delta.kind === "edit") votes.length = 0;
  }
}
