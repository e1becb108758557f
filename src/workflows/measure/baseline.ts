import { AceError, isExpected } from "../../errors.js";
import { type Baseline, rewritten, withExample } from "../../measure/baselines.js";
import type { ParsedTask } from "../../measure/tasks.js";
import type { Model } from "../../model/model.js";
import { DEFAULT_BUDGET } from "../../refine/plan.js";
import type { Trajectory } from "../../trajectory/trajectory.js";
import type { Sitting } from "./sitting.js";

interface BaselineOptions {
  baseline: Baseline;
  budget?: number;
  labels?: boolean;
}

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
    sitting: Sitting,
    { baseline, budget, labels }: BaselineOptions,
  ): Promise<BaselineContext> {
    if (baseline === "icl" && labels === false)
      throw new AceError(
        "usage",
        "--baseline icl shows the answers, so it cannot take --no-labels.",
      );
    const { models, allowance, config } = sitting;
    const model =
      baseline === "rewrite"
        ? ((await models.open("reflectorModel")) ?? (await models.open("generatorModel")))
        : undefined;
    if (model === null)
      throw new AceError("usage", "--baseline rewrite needs a model. Give --model NAME.");
    const tokens = budget ?? config.budget ?? DEFAULT_BUDGET;
    return new BaselineContext(baseline, tokens, model ? allowance.limit(model) : null);
  }

  async takeIn(task: ParsedTask, trajectory?: Trajectory): Promise<void> {
    if (this.kind === "icl") this.text = withExample(this.text, task, this.budget);
    if (!this.rewriter || !trajectory) return;
    try {
      this.text = await rewritten(this.text, trajectory, this.rewriter);
    } catch (error) {
      if (!isExpected(error)) throw error;
      this.errors.push(error.message);
    }
  }
}
