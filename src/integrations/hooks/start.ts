import { loadConfig } from "../../config/load.js";
import { isExpected } from "../../errors.js";
import { openStore, type StoreOptions } from "../../store/store.js";
import { counted } from "../../text/plain.js";
import { playbookForAgent, type Reader, type Rendering } from "../../workflows/render.js";
import { CONTEXT } from "./agents.js";

export async function contextFor(open: Reader, root: string, query?: string): Promise<Rendering> {
  const budget = Math.min((await loadConfig(root)).budget ?? CONTEXT.tokens, CONTEXT.tokens);
  return playbookForAgent(open, { query, budget }, { bytes: CONTEXT.bytes });
}

/** For the user, and not the model. Empty when no lesson waits. */
export async function waitingNotice(open: StoreOptions): Promise<string> {
  try {
    const { openReview } = await import("../../workflows/review/review.js");
    const { items } = await openReview(await openStore(open), {});
    const { length } = items.filter(
      ({ branch, ops }) => branch === null || ops.some(({ op }) => op !== "vote"),
    );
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
