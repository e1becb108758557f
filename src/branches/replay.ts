import { Ledger } from "../learn/ledger.js";
import { rejectionOf } from "../learn/rejected.js";
import { append } from "../lists.js";
import { applyOps, survivorOf } from "../playbook/apply.js";
import { whyHidden } from "../playbook/bullet.js";
import { BulletIndex } from "../playbook/bullet-index.js";
import type { Delta, Op, OpOf } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import { newBulletId } from "../playbook/ids.js";
import { rejectOp } from "../playbook/invert.js";
import { mergePlaybooks, mergeProse } from "../playbook/merge.js";
import { heldAgainst } from "../playbook/opposites.js";
import { addedBullet, byId, idsOf, voteOp } from "../playbook/ops.js";
import { type ParsedPlaybook, parsePlaybook } from "../playbook/parse.js";
import { stillFits } from "../refine/plan.js";
import { deltasIn } from "../store/history.js";
import { withLocalText } from "../store/local-bullets.js";
import { rejectionsIn } from "../store/rejections.js";
import type { Transaction } from "../store/transaction.js";
import type { ReviewerDecision } from "./landed.js";
import type { Pending } from "./pending.js";
import { PersonalChanges } from "./personal-changes.js";

/** Applies deltas that were made for another version of the playbook, so that each counts once. */
export class Replay {
  private readonly ledger: Ledger;
  private readonly personal: PersonalChanges;
  private readonly index: BulletIndex;
  private readonly rejections: BulletIndex;
  private readonly addedByHand: Set<string>;
  /** The texts that a Curator gave bullets. */
  private readonly curated: Set<string | undefined>;

  constructor(private readonly transaction: Transaction) {
    const { base } = transaction;
    this.ledger = new Ledger(deltasIn(base.history));
    this.personal = new PersonalChanges(transaction);
    this.index = new BulletIndex(base.playbook.bullets);
    this.rejections = new BulletIndex(withLocalText(rejectionsIn(base), base.local));
    const learned = base.history.changes.flatMap(({ delta, ops }) =>
      delta?.kind === "learn" ? ops : [],
    );
    this.curated = new Set(
      learned.flatMap((op) => (op.op === "update" && op.text ? [op.text] : [])),
    );
    const byHand = base.history.changes.flatMap(({ delta, ops }) => (delta ? [] : ops));
    this.addedByHand = new Set(byHand.flatMap(({ op, id }) => (op === "add" ? [id] : [])));
  }

  /** Deltas that shared a commit share one again, and each commit keeps its author. */
  async all(pending: readonly Pending[]): Promise<Op[]> {
    const applied: Op[] = [];
    for (const [at, each] of pending.entries()) {
      const { delta, ops, author, commit, message } = each;
      const done = delta ? this.delta({ ...delta, ops }) : this.edit(each);
      for (const id of done.flatMap(idsOf)) {
        const bullet = this.transaction.draft.get(id);
        if (bullet) this.index.put(bullet);
        else this.index.drop(id);
      }
      append(applied, done);
      const next = pending[at + 1];
      if (!delta) await this.transaction.commit({ author, message });
      else if (next?.commit !== commit || !next.delta)
        await this.transaction.commit({ author, original: message });
    }
    return applied;
  }

  /**
   * Puts a reviewer's decisions in the rejected file, unless they are there or were since undone.
   */
  async record(verdicts: readonly ReviewerDecision[]): Promise<Op[]> {
    const { transaction } = this;
    const applied: Op[] = [];
    for (const { author, why, rejected, kept } of verdicts) {
      const isNew = (id: string): boolean => !transaction.rejected.draft.get(id);
      const ops = rejected
        .filter(({ id }) => isNew(id) && !survivorOf(transaction.draft, id, transaction.survivors))
        .map(rejectOp);
      const keeps = kept.filter((id) => isNew(id) && transaction.draft.get(id));
      append(
        applied,
        transaction.apply(
          transaction.newDelta("review", ops, { note: why, ...(keeps.length > 0 && { keeps }) }),
        ).applied,
      );
      await transaction.commit({ author });
    }
    return applied;
  }

  private delta(delta: Delta): Op[] {
    const { transaction } = this;
    if (delta.kind === "refine" && !stillFits(delta.ops, transaction.draft)) return [];
    const ops = delta.kind === "learn" ? this.relearned(delta) : this.personal.refit(delta);
    const { applied, refused } = transaction.apply({ ...delta, ops });
    if (delta.kind === "edit") this.personal.tellOfLost(refused.map(({ op }) => op));
    this.ledger.add({ ...delta, ops: applied });
    this.personal.note({ ...delta, ops: applied });
    return applied;
  }

  /**
   * A lesson that has arrived by another way is now a vote, and one that was rejected is dropped.
   */
  private relearned({ source, ops }: Delta): Op[] {
    const { draft, survivors } = this.transaction;
    const live = (id: string): string | undefined => survivorOf(draft, id, survivors)?.id;
    const judged = new Set(
      [...(source ? this.ledger.judgedBy({ source, digests: [source.digest] }) : [])].map(
        (id) => live(id) ?? id,
      ),
    );
    const once = (id: string | undefined, op: Op): Op[] =>
      id && judged.size < judged.add(id).size ? [op] : [];
    return ops
      .map((op) => this.unlessOvertaken(op))
      .flatMap((op) => {
        if (op.op === "vote") return once(live(op.id), op);
        if (op.op !== "add") return draft.get(op.id)?.flags.includes("pinned") ? [] : [op];
        const twin = live(op.id) ?? this.index.covering(op.text)?.id;
        if (!twin)
          return rejectionOf(op.text, { index: this.index, rejections: this.rejections })
            ? []
            : [this.heldIfOpposed(op, ops)];
        // It came in a squash, or a person copied it over: that is this very lesson, and no second
        // one.
        if (this.addedByHand.has(op.id)) return [];
        if (twin !== op.id) survivors.set(op.id, twin);
        // The runs of a pattern cast no vote through it.
        if (op.seen) return [];
        return once(twin, voteOp(twin, "helpful", op.evidence, "recurred"));
      });
  }

  /** Two machines may each learn one of two opposites. The second to arrive waits for review. */
  private heldIfOpposed(op: OpOf<"add">, beside: readonly Op[]): Op {
    const bullet = addedBullet(op);
    const isChanged = (id: string): boolean =>
      beside.some((each) => each.op === "update" && each.id === id);
    const opposite = this.index
      .opposing(bullet)
      .find((other) => !whyHidden(other, this.transaction.margin) && !isChanged(other.id));
    return opposite && !bullet.flags.includes("held")
      ? { ...op, flags: heldAgainst(bullet.flags, opposite) }
      : op;
  }

  /** Two machines may each add a detail to one bullet. The second is kept beside it, for refine. */
  private unlessOvertaken(op: Op): Op {
    const { draft } = this.transaction;
    const bullet = draft.get(op.id);
    if (
      op.op !== "update" ||
      !op.text ||
      !bullet ||
      bullet.text === op.before.text ||
      !this.curated.has(bullet.text)
    )
      return op;
    const id = newBulletId(
      op.id.replace(/-\d+$/, ""),
      op.text,
      (each) => draft.get(each) !== undefined,
    );
    return { op: "add", id, section: bullet.section, text: op.text, evidence: op.evidence };
  }

  /**
   * The reviewer's word stands. What the playbook has of it already, after a squash, is not done
   * twice.
   */
  private edit({ ops, edits }: Pending): Op[] {
    const { transaction } = this;
    if (edits) {
      const now = (draft: Draft): ParsedPlaybook => parsePlaybook(draft.toString());
      const { playbook, rejected } = edits;
      const prose = { base: playbook.before, ours: now(transaction.draft), theirs: playbook.after };
      transaction.rewrite(parsePlaybook(mergeProse(prose)));
      const entries = {
        base: rejected.before,
        ours: now(transaction.rejected.draft),
        theirs: rejected.after,
      };
      transaction.rejected.draft = new Draft(
        parsePlaybook(mergePlaybooks(entries, { prefer: "ours" }).text),
      );
    }
    const edited = byId(edits?.playbook.after.bullets ?? []);
    const wanted = ops.flatMap((op): Op[] => {
      const [current, result] = [transaction.draft.get(op.id), edited.get(op.id)];
      if (
        op.op === "vote" &&
        current?.helpful === result?.helpful &&
        current?.harmful === result?.harmful
      )
        return [];
      return [
        op.op === "update" && op.text !== undefined
          ? { ...op, before: { ...op.before, text: current?.text } }
          : op,
      ];
    });
    return applyOps(transaction.draft, wanted, transaction.survivors).applied;
  }
}
