import { type ObservedRun, scoreOfRun } from "../learn/observe/observation.js";
import { indexBy } from "../lists.js";
import { shortHash } from "../text/hash.js";

// Each failed run asks again, so one answer in twenty would soon be wrong.
const CLEARLY = 0.005;
const GROWTH = 1.05;

/** Whether the runs that used a bullet have done clearly worse than those that did not. */
export class OutcomeComparison {
  private readonly answers = new Map<string, Promise<boolean>>();
  private added = 0;
  private validUntil = 0;

  constructor(private readonly runs: () => Iterable<ObservedRun>) {}

  /** The answers are kept until there are enough new runs to change them. */
  noteRun(): void {
    if (++this.added <= this.validUntil) return;
    this.validUntil = Math.min(this.added * GROWTH, this.added + 500);
    this.answers.clear();
  }

  failsMore(id: string): Promise<boolean> {
    const answer = this.answers.get(id) ?? this.compare(shortHash(id));
    this.answers.set(id, answer);
    return answer;
  }

  private async compare(hash: string): Promise<boolean> {
    const { betweenGroups, meanOf } = await import("../statistics/differences.js");
    const scored = [...this.runs()].filter((run) => scoreOfRun(run) !== undefined);
    const [users = [], others = []] = [true, false].map((hasUsed) => {
      const side = scored.filter(({ used = [] }) => used.includes(hash) === hasUsed);
      // The trials of one task say no more than one.
      const tasks = indexBy(side, ({ taskId, source }) => [taskId ?? source.family ?? source.id]);
      return [...tasks.values()].map((some) => meanOf(some.map((run) => scoreOfRun(run) ?? 0)));
    });
    if (users.length === 0 || others.length === 0) return false;
    const { difference, chance } = betweenGroups(users, others);
    return difference < 0 && chance <= CLEARLY;
  }
}
