import { type Bullet, carryWords } from "../playbook/bullet.js";
import type { Delta, Op, OpOf } from "../playbook/delta.js";
import { newBulletId } from "../playbook/ids.js";
import { addedBullet, opsIn, updateOp } from "../playbook/ops.js";
import { scopeOf, withScope } from "../playbook/scope.js";
import { deltasIn } from "../store/history.js";
import type { Transaction } from "../store/transaction.js";
import { folded, oneLine } from "../text/plain.js";

/** Whether a person proposes this on a review branch. A reviewer's own revert there is a verdict. */
export function isPersonal({ kind, forReview }: Pick<Delta, "kind" | "forReview">): boolean {
  return kind === "edit" || kind === "import" || (kind === "revert" && forReview === true);
}

/**
 * Fits what a person added, edited, imported or reverted to a playbook that has moved on, so that
 * a replay neither loses it nor does it twice.
 */
export class PersonalChanges {
  /** `DELTA BULLET` for each vote that has been taken back. */
  private readonly takenBack = new Set<string>();
  /** The delta whose votes each undoing delta took back. */
  private readonly undone = new Map<string, string>();
  /** The ids that imported bullets had to give up, and those that they have now. */
  private readonly renamed = new Map<string, string>();
  /** For each edit that met another text than it was made on, the two texts. */
  private readonly overtaken = new Map<string, { was?: string; is: string }>();
  /** The id of the bullet with each text. It is made when a person's bullet first needs it. */
  private idsByText: Map<string, string> | undefined;

  constructor(private readonly transaction: Transaction) {
    for (const delta of deltasIn(transaction.base.history)) this.note(delta);
  }

  refit({ kind, reverts, ops: given }: Delta): Op[] {
    const ops = given.map((op) => ({ ...op, id: this.renamed.get(op.id) ?? op.id }));
    const isDone = ({ op, id }: Op): boolean =>
      kind === "revert" && op === "vote" && this.takenBack.has(`${reverts} ${id}`);
    if (kind !== "edit" && kind !== "import")
      return ops.flatMap((op) => (isDone(op) ? [] : this.restoring(op)));
    return ops.flatMap((op) =>
      op.op === "add" ? this.added(op, kind) : op.op === "update" ? this.reworded(op) : op,
    );
  }

  /** Is told of each delta as it took effect. */
  note({ id: deltaId, reverts, ops }: Delta): void {
    for (const op of ops) {
      if ("text" in op && op.text) this.idsByText?.set(folded(op.text), op.id);
      if (op.op !== "vote" || !reverts) continue;
      this.undone.set(deltaId, reverts);
      this.takenBack.add(`${reverts} ${op.id}`);
      this.takenBack.delete(`${this.undone.get(reverts)} ${op.id}`);
    }
  }

  /** What a person typed must not go without a word. */
  tellOfLost(refused: readonly Op[]): void {
    for (const op of refused) {
      if (op.op === "add" || this.transaction.draft.get(op.id)) continue;
      const wording = op.op === "update" && op.text ? ` Its wording was: ${oneLine(op.text)}` : "";
      this.transaction.tell(
        `The proposed ${op.op === "vote" ? "vote on" : "edit of"} ${op.id} is dropped, as the branch that it is for does not have that bullet.${wording}`,
      );
    }
  }

  /** The person's wording stands, and the reviewer sees it against the one that it now replaces. */
  private reworded(op: OpOf<"update">): Op {
    const bullet = this.transaction.draft.get(op.id);
    if (!bullet || op.text === undefined || op.before.text === bullet.text) return op;
    this.overtaken.set(op.id, { was: op.before.text, is: bullet.text });
    return { ...op, before: { ...op.before, text: bullet.text } };
  }

  /** To undo such an edit brings back the text that it replaced here, and not the older one. */
  private restoring(op: Op): Op {
    const texts = this.overtaken.get(op.id);
    return texts && op.op === "update" && op.text === texts.was ? { ...op, text: texts.is } : op;
  }

  private added(op: OpOf<"add">, kind: string): Op[] {
    const { draft, survivors, base } = this.transaction;
    const twin = this.twinOf(op.text);
    if (twin) {
      if (twin.id !== op.id) survivors.set(op.id, twin.id);
      return kind === "edit" ? marksFor(twin, addedBullet(op)) : [];
    }
    if (kind === "edit" || !draft.get(op.id)) return [op];
    // Foreign playbooks number their bullets from 1, so two imports may bring the same id.
    const isThisOne = (other: Op): boolean =>
      other.op === "add" && other.id === op.id && other.text === op.text;
    if (opsIn(base.history.changes).some(isThisOne)) return [];
    const isTaken = (id: string): boolean => draft.get(id) !== undefined;
    const id = newBulletId(op.id.replace(/-\d+$/, ""), op.text, isTaken);
    this.renamed.set(op.id, id);
    return [{ ...op, id }];
  }

  private twinOf(text: string): Bullet | undefined {
    const { draft } = this.transaction;
    this.idsByText ??= new Map(draft.bullets().map((each) => [folded(each.text), each.id]));
    const twin = draft.get(this.idsByText.get(folded(text)) ?? "");
    return twin && folded(twin.text) === folded(text) ? twin : undefined;
  }
}

/** The advice has arrived by another way, and takes the person's pin, tags and scope. */
function marksFor(twin: Bullet, own: Bullet): Op[] {
  const flags = carryWords(twin.flags, [], own.flags);
  const wanted = {
    ...twin,
    flags: withScope(flags, scopeOf({ flags })),
    tags: carryWords(twin.tags, [], own.tags),
  };
  return [updateOp(twin, wanted) ?? []].flat();
}
