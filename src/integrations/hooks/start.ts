import { resolve } from "node:path";
import { loadConfig } from "../../config/load.js";
import { isExpected, isSystemError, withRemedy } from "../../errors.js";
import type { Repository } from "../../git/repository.js";
import { GivenNotes } from "../../store/given-notes.js";
import { openStore, type StoreOptions } from "../../store/store.js";
import { asString, type JsonObject } from "../../text/json.js";
import { counted } from "../../text/plain.js";
import { givenNow, idOfSession } from "../../trajectory/given.js";
import {
  playbookForAgent,
  type Reader,
  type Rendering,
  type RenderOptions,
} from "../../workflows/render.js";
import { CONTEXT } from "./agents.js";

export async function contextFor(
  open: Reader,
  root: string,
  options: Pick<RenderOptions, "query" | "holdout" | "key">,
): Promise<Rendering> {
  const budget = Math.min((await loadConfig(root)).budget ?? CONTEXT.tokens, CONTEXT.tokens);
  return playbookForAgent(open, { ...options, budget }, { bytes: CONTEXT.bytes });
}

/** Notes what a session was given. Gives a notice for the user if it cannot, and else nothing. */
export function noteGiven(
  event: JsonObject,
  rendering: Rendering,
  { agent, repo, playbook }: { agent?: string; repo: Repository; playbook: string },
): string {
  const [session, subAgent] = [asString(event.session_id), asString(event.agent_id)];
  const isEmpty = rendering.ids.length === 0 && !rendering.withheld;
  if (!session || isEmpty || (event.hook_event_name === "SubagentStart" && !subAgent)) return "";
  // A Codex sub-agent's log is headed by its own id. Claude Code's has its parent's beside it.
  const id = subAgent && agent === "codex" ? idOfSession(subAgent) : idOfSession(session, subAgent);
  const log = subAgent ? undefined : asString(event.transcript_path);
  try {
    const path = log && resolve(asString(event.cwd) ?? repo.root, log);
    new GivenNotes(repo, playbook).add(id, givenNow(rendering), path);
    return "";
  } catch (error) {
    // The agent must still get the playbook.
    if (!isSystemError(error)) throw error;
    return `ace: what this session was shown cannot be noted. ${withRemedy(error)}`;
  }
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
