import { append } from "../../lists.js";
import { type Destination, land } from "../../store/land.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import type { TrajectoryResult } from "./job.js";
import { Stager, type StagerOptions } from "./stager.js";
import { failingTogether, type Ticket } from "./ticket.js";

// Deltas that only vote share a commit. This bounds its size, and what a kill makes you run again.
const VOTERS_PER_COMMIT = 200;

export interface CommitterOptions extends StagerOptions {
  destination: Destination;
}

type Outcomes = Map<Ticket, Partial<TrajectoryResult>>;

/** Lands proposals as commits, in the order in which it is given them. */
export class Committer {
  private waiting: Ticket[] = [];

  constructor(
    private readonly store: Store,
    private readonly options: CommitterOptions,
  ) {}

  /** Returns the tickets that are now finished. Those that only vote wait for `last`. */
  async commit(tickets: readonly Ticket[], last = false): Promise<Ticket[]> {
    const proposes = ({ proposal, result }: Ticket): boolean =>
      result.status !== "failed" &&
      (proposal?.intents.length ?? 0) + (proposal?.votes.length ?? 0) > 0;
    const finished = tickets.filter((ticket) => !proposes(ticket));
    const fresh = tickets.filter(proposes);
    const full = this.waiting.length + fresh.length >= VOTERS_PER_COMMIT;
    // A dry run has no branch to carry one batch over to the next, so it makes only one.
    const postpone =
      !last &&
      (this.options.destination.dryRun ||
        (!full && fresh.every(({ proposal }) => proposal?.intents.length === 0)));
    if (postpone) {
      append(this.waiting, fresh);
      return finished;
    }
    const withVotes = last || full;
    const batch = withVotes ? [...this.waiting.splice(0), ...fresh] : fresh;
    if (batch.length === 0) return finished;
    const outcomes = await failingTogether(batch, () =>
      land(this.store, this.options.destination, (transaction) =>
        this.build(transaction, batch, withVotes),
      ),
    );
    for (const ticket of batch) {
      const outcome = outcomes?.get(ticket);
      Object.assign(ticket.result, outcome);
      (outcomes && !outcome ? this.waiting : finished).push(ticket);
    }
    return finished;
  }

  /** It may run twice, if the branch moves, so it changes no ticket. */
  private async build(
    transaction: Transaction,
    batch: readonly Ticket[],
    withVotes: boolean,
  ): Promise<Outcomes> {
    const stager = new Stager(this.store, transaction, this.options);
    const outcomes: Outcomes = new Map();
    const voters: Ticket[] = [];
    for (const ticket of batch) {
      const outcome = stager.stage(ticket, false);
      if (outcome) outcomes.set(ticket, { ...outcome, commit: await transaction.commit() });
      else voters.push(ticket);
    }
    for (let at = 0; withVotes && at < voters.length; at += VOTERS_PER_COMMIT) {
      const staged = voters
        .slice(at, at + VOTERS_PER_COMMIT)
        .map((ticket) => [ticket, stager.stage(ticket, true)] as const);
      const commit = await transaction.commit();
      for (const [ticket, outcome] of staged)
        outcomes.set(ticket, { ...outcome, commit: outcome?.ops?.length ? commit : null });
    }
    return outcomes;
  }
}
