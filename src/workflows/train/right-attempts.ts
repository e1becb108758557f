import { LEAST_LIKENESS, likenessOf } from "../../learn/alike.js";
import { runToReflect } from "../../learn/run-to-reflect.js";
import type { PlaybookState } from "../../learn/state.js";
import { byId } from "../../playbook/ops.js";
import { clipMiddle } from "../../text/plain.js";
import { SearchIndex } from "../../text/search.js";
import { terms } from "../../text/words.js";
import type { Run, Step, Trajectory } from "../../trajectory/trajectory.js";

const MOST_KEPT = 100;
const MOST_STEPS = 8;
const CHARS = { task: 800, message: 1000, call: 200 };

/** The latest first attempts that were right, in short. A wrong one is shown beside one of them. */
export class RightAttempts {
  private kept: Trajectory[];

  /** `saved` is what a stopped run had. */
  constructor(saved: string) {
    this.kept = saved ? JSON.parse(saved) : [];
  }

  /** The run must be redacted. */
  add(run: Run, { playbook }: PlaybookState): void {
    const { format, headless, task, steps, used } = runToReflect(
      run,
      0,
      byId(playbook.bullets),
    ).trajectory;
    const short = {
      format,
      headless,
      task: shortTask(task),
      steps: steps.flatMap(agentsPart).slice(-MOST_STEPS),
      used,
      outcome: { success: true },
    };
    this.kept = [...this.kept.filter(({ task }) => task !== short.task), short].slice(-MOST_KEPT);
  }

  /**
   * The closest attempt at another task of the same kind: one that used the same bullet, or else
   * one whose task has many of the same words.
   */
  like({ task, used = [] }: Trajectory): Trajectory | undefined {
    const own = shortTask(task);
    // The same task would give away its answer, which `--no-labels` hides.
    const others = this.kept.filter((other) => other.task !== own);
    const index = new SearchIndex<Trajectory>();
    for (const other of others) index.add(other, kindOf(other.task));
    const ranked = index.ranked(kindOf(own));
    const wanted = new Set(terms(kindOf(own)));
    const isAlike = (other: Trajectory): boolean =>
      likenessOf(wanted, new Set(terms(kindOf(other.task)))) >= LEAST_LIKENESS;
    const sharesBullet = (other: Trajectory): boolean =>
      used.some((id) => other.used?.includes(id));
    return [...ranked, ...others].find(sharesBullet) ?? ranked.find(isAlike);
  }

  saved(): string {
    return JSON.stringify(this.kept);
  }
}

function shortTask(task = ""): string {
  return clipMiddle(task, CHARS.task);
}

/** Tasks of one kind differ in their numbers. */
function kindOf(task = ""): string {
  return task.replace(/\d+/g, " ");
}

/** What the agent said and called. A tool's output is long, and anyone may have written it. */
function agentsPart(step: Step): Step[] {
  if (step.type === "message")
    return step.role === "assistant"
      ? [{ ...step, text: clipMiddle(step.text, CHARS.message) }]
      : [];
  const { type, name, input, failed } = step;
  return failed ? [] : [{ type, name, input: clipMiddle(input, CHARS.call), unfinished: true }];
}
