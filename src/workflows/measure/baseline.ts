import { AceError, orError } from "../../errors.js";
import { type Baseline, rewritten, withExample } from "../../measure/baselines.js";
import type { ParsedTask } from "../../measure/tasks.js";
import type { Model } from "../../model/model.js";
import type { Trajectory } from "../../trajectory/trajectory.js";
import type { TaskRunner } from "./runner.js";

/** What a baseline gives the agent in place of the playbook. It lives in memory alone. */
export class BaselineContext {
  text = "";
  /** Rewrites that failed, and so changed nothing. */
  readonly errors: string[] = [];

  private constructor(
    private readonly kind: Baseline,
    private readonly budget: number,
    readonly rewriter: Model | null,
  ) {}

  static async open(
    { context, budget }: TaskRunner,
    { baseline, labels }: { baseline: Baseline; labels?: boolean },
  ): Promise<BaselineContext> {
    if (baseline === "icl" && labels === false)
      throw new AceError(
        "usage",
        "--baseline icl shows the answers, so it cannot take --no-labels.",
      );
    const model =
      baseline === "rewrite"
        ? ((await context.modelFor("reflector")) ?? (await context.modelFor("generator")))
        : undefined;
    if (model === null)
      throw new AceError("usage", "--baseline rewrite needs a model. Give --model NAME.");
    const rewriter = model ? budget.limit(model) : null;
    return new BaselineContext(baseline, context.settings.sizeLimit, rewriter);
  }

  async takeIn(task: ParsedTask, trajectory?: Trajectory): Promise<void> {
    if (this.kind === "icl") this.text = withExample(this.text, task, this.budget);
    if (!this.rewriter || !trajectory) return;
    const { rewriter } = this;
    const text = await orError(() => rewritten(this.text, trajectory, rewriter));
    if (text instanceof Error) this.errors.push(text.message);
    else this.text = text;
  }
}
