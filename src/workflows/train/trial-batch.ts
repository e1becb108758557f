import { TRAJECTORIES_PER_CURATION } from "../../learn/curate.js";
import type { Refusal } from "../../learn/lesson.js";
import { RULES } from "../../learn/rule-reflector.js";
import { append, chunks } from "../../lists.js";
import type { Attempt } from "../../measure/attempt.js";
import { DEFAULT_MARGIN, whyHidden } from "../../playbook/bullet.js";
import type { Op } from "../../playbook/delta.js";
import { parsePlaybook } from "../../playbook/parse.js";
import { render } from "../../render/render.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import { shortHash } from "../../text/hash.js";
import { canonicalJson } from "../../text/json.js";
import type { Run, Trajectory } from "../../trajectory/trajectory.js";
import { wholeRun } from "../../trajectory/trajectory.js";
import { Stager, type StagerOptions } from "../learn/stager.js";
import { type Roles, Teacher } from "../learn/teacher.js";
import { openTicket, type Ticket } from "../learn/ticket.js";
import type { Sitting } from "../measure/sitting.js";
import type { NumberedTask } from "./learner.js";

export interface RehearsalOptions extends StagerOptions {
  sitting: Sitting;
  roles: Roles;
  rounds: number;
  /** The run's id, and the name and place of its tasks' file. */
  source: Pick<Run["source"], "id" | "name" | "place">;
}

const BY_RULES: Roles = { reflector: null, curator: null };

/** Tries one batch of tasks, and applies what they teach in memory, so that a retry can use it. */
export class Rehearsal {
  /** Every attempt, to be landed if the batch passes. */
  readonly tickets: Ticket[] = [];
  readonly ops: Op[] = [];
  readonly refused: Refusal[] = [];
  private readonly stager: Stager;

  constructor(
    private readonly store: Store,
    private readonly transaction: Transaction,
    private readonly options: RehearsalOptions,
  ) {
    this.stager = new Stager(store, transaction, options);
  }

  /** Gives the first attempt at each task. */
  async run(batch: readonly NumberedTask[]): Promise<Attempt[]> {
    const { sitting, rounds, roles } = this.options;
    let first: Attempt[] = [];
    let open: (NumberedTask & { reflection?: string })[] = [...batch];
    for (let round = 0; open.length > 0; round++) {
      const { text } = render(this.transaction.draft.bullets(), this.store.config);
      const attempts = await Promise.all(
        open.map(({ task, number, reflection }) =>
          sitting.practise(task, text, `${number} ${round}`, reflection),
        ),
      );
      if (round === 0) first = attempts;
      const tried = open.flatMap((turn, at) => {
        const { trajectory, correct } = attempts[at] as Attempt;
        const retry = correct === false && round < rounds;
        // As in the paper, no model reads the retry that ends a task. The rules still count its
        // votes.
        const teachers = round === 0 || retry ? roles : BY_RULES;
        return trajectory
          ? [{ turn, retry, teachers, ticket: this.ticketFor(trajectory, turn, round, teachers) }]
          : [];
      });
      for (const teachers of [roles, BY_RULES])
        await this.teach(
          tried.filter((each) => each.teachers === teachers).map(({ ticket }) => ticket),
          teachers,
        );
      open = tried.flatMap(({ turn, retry, ticket }) => {
        const reflection = this.stage(ticket);
        return retry && reflection ? [{ ...turn, reflection }] : [];
      });
    }
    return first;
  }

  private ticketFor(
    trajectory: Trajectory,
    { number }: NumberedTask,
    round: number,
    { reflector }: Roles,
  ): Ticket {
    const id = shortHash("attempt", this.options.source.id, `${number} ${round}`);
    const digest = shortHash(id, canonicalJson(trajectory));
    const run = wholeRun(trajectory, { ...this.options.source, id, digest });
    return openTicket({ run, arrival: "" }, reflector?.name ?? RULES);
  }

  private async teach(tickets: readonly Ticket[], roles: Roles): Promise<void> {
    if (tickets.length === 0) return;
    const { settings, known } = this.options;
    const playbook = parsePlaybook(this.transaction.draft.toString());
    const teacher = new Teacher(this.store, { ...settings, rounds: 1 }, roles, playbook, known);
    await Promise.all(
      chunks(tickets, TRAJECTORIES_PER_CURATION).map((group) => teacher.teach(group)),
    );
  }

  /** Gives what a retry is told: the diagnosis, and the lessons that may be rendered. */
  private stage(ticket: Ticket): string {
    this.tickets.push(ticket);
    if (ticket.result.status === "failed") return "";
    const { ops = [], refused = [], held = {} } = this.stager.stage(ticket, true) ?? {};
    append(this.ops, ops);
    append(this.refused, refused);
    const margin = this.store.config.margin ?? DEFAULT_MARGIN;
    const lessons = ops
      .flatMap((op) =>
        op.op === "vote" && op.harmful > 0 ? [] : (this.transaction.draft.get(op.id) ?? []),
      )
      .filter((bullet) => whyHidden(bullet, margin) === null);
    // A diagnosis may repeat the planted order that a lesson was held for.
    const diagnosis = Object.keys(held).length > 0 ? undefined : ticket.result.diagnosis;
    return [diagnosis, ...lessons.map(({ text }) => text)].filter(Boolean).join("\n");
  }
}
