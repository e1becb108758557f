import { AceError } from "../../errors.js";
import { append } from "../../lists.js";
import type { Trial } from "../../measure/on-trial.js";
import { markOf } from "../../measure/score.js";
import { changeOf, type Score, scoreOf, sumOf } from "../../measure/statistics.js";
import type { TaskSet } from "../../measure/tasks.js";
import type { GateRefusal } from "../../measure/training.js";
import { ambiguitiesIn, crashesIn, flipsIn, nameOf, unscorable } from "../../measure/verdicts.js";
import { shortHash } from "../../text/hash.js";
import { clip } from "../../text/plain.js";
import type { TaskRunner } from "../measure/runner.js";
import type { Progress } from "./checkpoint.js";
import type { TrainReport } from "./options.js";

const QUESTION_CHARS = 200;

/** Scores playbooks on the held-out tasks, each text once. Nothing is learned from these. */
export class Validator {
  constructor(
    private readonly runner: TaskRunner,
    private readonly set: TaskSet,
    private readonly measured: Progress["measured"],
    private readonly report: Pick<TrainReport, "crashes" | "ambiguous">,
  ) {}

  async score(playbook: Trial): Promise<Score> {
    return scoreOf(await this.verdicts(playbook));
  }

  /** Null unless the score falls. Votes that leave the prompt as it was cost nothing to pass. */
  async fall(before: Trial, after: Trial): Promise<Omit<GateRefusal, "after" | "ops"> | null> {
    if (before.text === after.text) return null;
    const [old, next] = [await this.verdicts(before), await this.verdicts(after)];
    const names = this.set.tasks.map(nameOf).map(({ id, question }) => ({
      id,
      question: clip(this.runner.redact(question), QUESTION_CHARS),
    }));
    const { gained, lost } = flipsIn(names, old, next);
    return changeOf(sumOf(old), sumOf(next)) < 0
      ? { from: scoreOf(old), to: scoreOf(next), gained, lost }
      : null;
  }

  private async verdicts(playbook: Trial): Promise<number[]> {
    const key = shortHash(playbook.text);
    this.measured[key] ??= await this.measure(playbook);
    return [...this.measured[key]].map(Number);
  }

  private async measure(playbook: Trial): Promise<number[]> {
    const { name, tasks } = this.set;
    const attempts = await Promise.all(
      tasks.map(async (task, at) => {
        const first = await this.runner.test(task, playbook, `val ${at}`);
        // A chance crash would lower the bar for every later batch.
        return first.error ? this.runner.test(task, playbook, `val ${at} again`) : first;
      }),
    );
    const unscored = tasks.find((_, at) => attempts[at]?.correct === null);
    if (unscored) throw unscorable(name, unscored);
    const crashes = crashesIn(tasks, attempts);
    // A bar of zero, set by a broken agent, would let everything through.
    if (crashes.length === tasks.length && Object.keys(this.measured).length === 0)
      throw new AceError("command-failed", `Every task in ${name} crashed. ${crashes[0]?.error}`);
    const heldOut = <Item>(item: Item) => ({ ...item, heldOut: true as const });
    append(this.report.crashes, crashes.map(heldOut));
    append(this.report.ambiguous, ambiguitiesIn(tasks, attempts).map(heldOut));
    return attempts.map((made) => Number(markOf(made)));
  }
}
