import { Ledger } from "../../learn/ledger.js";
import { settle } from "../../learn/settle.js";
import type { Bullet } from "../../playbook/bullet.js";
import { DELTA_VERSION, type Delta } from "../../playbook/delta.js";
import { sectionsOf } from "../../playbook/sections.js";
import { deltasIn } from "../../store/history.js";
import { rejectionsIn } from "../../store/rejections.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import { randomId, shortHash } from "../../text/hash.js";
import type { LearnSettings, TrajectoryResult } from "./job.js";
import type { Known } from "./teacher.js";
import type { Ticket } from "./ticket.js";

export interface StagerOptions {
  settings: LearnSettings;
  /** Brought up to date with the transaction, and kept so. */
  known: Known;
  /** Rejections on the branch that is checked out, when that is not the one being written. */
  alsoRejected: Bullet[];
}

/** Turns proposals into deltas that fit one transaction, and applies them. It changes no ticket. */
export class Stager {
  private readonly ledger: Ledger;

  constructor(
    private readonly store: Store,
    private readonly transaction: Transaction,
    private readonly options: StagerOptions,
  ) {
    const { base } = transaction;
    this.ledger = new Ledger(deltasIn(base.history));
    options.known.index.reset(base.playbook.bullets);
    options.known.rejections.reset([...options.alsoRejected, ...rejectionsIn(base)]);
  }

  /** Null for a ticket that only votes, unless this is the turn for those. */
  stage(ticket: Ticket, votesNow: boolean): Partial<TrajectoryResult> | null {
    const { transaction, ledger } = this;
    const { settings, known } = this.options;
    const { config } = this.store;
    const { reflector } = ticket;
    const { run, feedback } = ticket.job;
    if (!settings.again && ledger.has(run, { reflector, feedback })) return { status: "known" };
    const { draft, survivors, base } = transaction;
    const { ops, refused, held } = settle(ticket.proposal ?? { intents: [], votes: [] }, {
      draft,
      survivors,
      ...known,
      sections: sectionsOf(base.playbook, config.sections),
      judged: ledger.judgedBy(run),
      keepEvidence: (settings.evidence ?? config.evidence) !== "none",
    });
    if (!votesNow && ops.length > 0 && ops.every(({ op }) => op === "vote")) return null;
    const delta = { ...this.headOf(ticket), ops };
    const { applied, refused: unfit } = transaction.apply(delta);
    ledger.add({ ...delta, ops: applied });
    for (const bullet of applied.flatMap(({ id }) => draft.get(id) ?? [])) known.index.put(bullet);
    const reasons = unfit.map(({ op, reason }) => ({ text: `${op.op} ${op.id}`, reason }));
    return {
      status: applied.length > 0 ? "learned" : "nothing",
      ops: applied,
      held,
      refused: [...ticket.result.refused, ...refused, ...reasons],
    };
  }

  private headOf({ job: { feedback }, result: { source }, reflector }: Ticket): Omit<Delta, "ops"> {
    const playbook = this.store.name;
    // Two clones that learn the same log agree on this id, so the delta counts once.
    const id = this.options.settings.again
      ? randomId()
      : shortHash(playbook, source.id, source.digest, feedback ?? "", reflector);
    return {
      v: DELTA_VERSION,
      id,
      playbook,
      kind: "learn",
      source,
      reflector,
      ...(feedback && { feedback }),
    };
  }
}
