import { PROMPT_OPENING } from "../model/model.js";
import type { Trajectory } from "../trajectory/trajectory.js";

/** Whether this is the log that an agent kept when ace used it as a model. */
export function isOwnCall({ task, steps }: Trajectory): boolean {
  const opening = steps.find((step) => step.type === "message")?.text;
  return [task, opening].some((text) => text?.startsWith(PROMPT_OPENING));
}
