import type { Bullet } from "../playbook/bullet.js";
import type { Delta } from "../playbook/delta.js";

/** Tells the bullets that ace learned by itself from those that a person wrote, imported or accepted. */
export class Authorship {
  /** The text that ace gave each bullet on which no person has had a say. */
  private readonly learned = new Map<string, string>();

  constructor(deltas: readonly Delta[] = []) {
    for (const delta of deltas) this.add(delta);
  }

  add({ kind, forReview, ops, keeps = [] }: Delta): void {
    const isAutomatic = (kind === "learn" || kind === "refine") && !forReview;
    for (const op of ops) {
      if (op.op !== "add" && op.op !== "update") continue;
      if (!isAutomatic) this.learned.delete(op.id);
      else if (op.text && (op.op === "add" || this.learned.has(op.id)))
        this.learned.set(op.id, op.text);
    }
    for (const id of keeps) this.learned.delete(id);
  }

  /** A text that no delta gave it was written by hand. */
  isPersons({ id, text }: Bullet): boolean {
    return this.learned.get(id) !== text;
  }
}
