import type { ToolStep } from "../../trajectory/trajectory.js";
import { isOffLimits } from "../failures.js";
import type { RunToReflect } from "../lesson.js";

/** A failed call, and the calls that its agent made next. */
export interface FailedCall {
  failure: ToolStep;
  next: ToolStep[];
  /** Whether a step is one that has not taught before. */
  isNew(step: ToolStep): boolean;
}

// Further on, the agent has usually moved to something else.
const CALLS_TO_FOLLOW = 5;
const STEPS_TO_FOLLOW = 40;

/** Every failure that may teach: not a denial, and not one that will pass. */
export function attemptsIn({ trajectory: { steps }, firstNew }: RunToReflect): FailedCall[] {
  const fresh = new Set(steps.slice(firstNew));
  return steps.flatMap((failure, at) => {
    if (failure.type !== "tool" || !failure.failed || isOffLimits(failure.output)) return [];
    const next = steps
      .slice(at + 1, at + STEPS_TO_FOLLOW)
      .filter((step): step is ToolStep => step.type === "tool" && step.agent === failure.agent)
      .slice(0, CALLS_TO_FOLLOW);
    // What works after a denial may be the way round it.
    const denied = next.findIndex((step) => step.failed && isOffLimits(step.output));
    return [
      {
        failure,
        next: denied < 0 ? next : next.slice(0, denied),
        isNew: (step) => fresh.has(step),
      },
    ];
  });
}
