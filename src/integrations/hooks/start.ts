import { loadConfig } from "../../config/load.js";
import { isExpected } from "../../errors.js";
import type { Location } from "../../store/location.js";
import { openStore, type StoreOptions } from "../../store/store.js";
import { counted } from "../../text/plain.js";
import { type Rendering, renderPrompt } from "../../workflows/render.js";
import { CONTEXT } from "./agents.js";

export async function contextFor(
  open: StoreOptions,
  { root }: Location,
  query?: string,
): Promise<Rendering> {
  const { budget = CONTEXT.tokens } = await loadConfig(root);
  return renderPrompt(
    open,
    { query, budget: Math.min(budget, CONTEXT.tokens) },
    { bytes: CONTEXT.bytes },
  );
}

/** For the user, and not the model. Empty when no lesson waits. */
export async function waitingNotice(open: StoreOptions): Promise<string> {
  try {
    const { openReview } = await import("../../workflows/review/review.js");
    const { items } = await openReview(await openStore(open), {});
    const { length } = items.filter(({ held, ops }) => held || ops.some(({ op }) => op !== "vote"));
    const command = `ace review${open.playbook ? ` -p ${open.playbook}` : ""}`;
    return length > 0
      ? `ace: ${counted(length, "lesson waits", "lessons wait")} for review. Run \`${command}\`.`
      : "";
  } catch (error) {
    if (!isExpected(error)) throw error;
    open.warn(error.message);
    return "";
  }
}
