import { resolve } from "node:path";
import { loadConfig } from "../../config/load.js";
import { isExpected, isSystemError, orError, withRemedy } from "../../errors.js";
import type { Repository } from "../../git/repository.js";
import type { Bullet } from "../../playbook/bullet.js";
import { GivenNotes } from "../../store/given-notes.js";
import type { Location } from "../../store/location.js";
import { openStore, type Store } from "../../store/store.js";
import { asObject, asString, type JsonObject } from "../../text/json.js";
import { counted } from "../../text/plain.js";
import { givenNow, idOfSession } from "../../trajectory/given.js";
import {
  playbookForAgent,
  type Reader,
  type Rendering,
  type RenderOptions,
} from "../../workflows/render.js";
import { CONTEXT } from "./agents.js";
import { currentIndex } from "./build-failure-index.js";
import type { HookCall } from "./event.js";
import { isLoaded, loadedItems } from "./loaded-blocks.js";
import { playbookFlag } from "./playbook-flag.js";
import { SessionNotes } from "./session-notes.js";

/** The text leaves out what a block gives this agent already. `ids` has those bullets too. */
export async function contextFor(
  open: Reader & HookCall,
  repo: Repository,
  location: Location,
  options: Pick<RenderOptions, "query" | "holdout" | "key">,
): Promise<Omit<Rendering, "tokens">> {
  const { budget = CONTEXT.tokens } = await loadConfig(location.root);
  const items = await itemsInContext(open, repo, location);
  const supplied: string[] = [];
  const hasAlready = (bullet: Bullet): boolean =>
    isLoaded(bullet, items) && supplied.push(bullet.id) > 0;
  const { text, ids, leftOut, withheld, holdoutKey } = await playbookForAgent(
    open,
    { ...options, budget: Math.min(budget, CONTEXT.tokens) },
    { bytes: CONTEXT.bytes, hasAlready },
  );
  return { text, ids: [...supplied, ...ids], leftOut, withheld, holdoutKey };
}

/** An agent loads its files as the session starts, so it lacks what a block has gained since. */
async function itemsInContext(
  open: Reader & HookCall,
  repo: Repository,
  location: Location,
): Promise<Set<string>> {
  const { hook_event_name: name, session_id: session } = asObject(open.event);
  const notes = new SessionNotes(repo, location.path, asString(session) ?? "");
  let items: string[] = [];
  try {
    items = await loadedItems(open, location);
    if (name === "SessionStart") notes.noteStart(items);
    const atStart = new Set(notes.itemsAtStart() ?? items);
    items = items.filter((item) => atStart.has(item));
  } catch (error) {
    // The agent must still get the playbook.
    if (!isExpected(error)) throw error;
    open.warn(withRemedy(error));
  }
  return new Set(items);
}

/** Notes what a session was given. Gives a notice for the user if it cannot, and else nothing. */
export function noteGiven(
  event: JsonObject,
  rendering: Omit<Rendering, "tokens">,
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

/** Makes the index ready for the first failure, and gives the user's notice of what waits. */
export async function prepareSession(open: Reader): Promise<string> {
  const store = await openStore(open);
  const command = `ace review${playbookFlag(store)}`;
  const waiting = await orError(() => countWaiting(store));
  const index = await orError(() => currentIndex(store, open));
  for (const result of [index, waiting]) if (result instanceof Error) open.warn(result.message);
  if (waiting instanceof Error)
    return `ace: the lessons that wait cannot be counted. \`${command}\` says why.`;
  return waiting > 0
    ? `ace: ${counted(waiting, "lesson waits", "lessons wait")} for review. Run \`${command}\`.`
    : "";
}

async function countWaiting(store: Store): Promise<number> {
  const { openReview } = await import("../../workflows/review/review.js");
  const { items } = await openReview(store, {});
  return items.filter(({ branch, ops }) => branch === null || ops.some(({ op }) => op !== "vote"))
    .length;
}
