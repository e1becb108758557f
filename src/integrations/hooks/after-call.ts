import { AceError } from "../../errors.js";
import { type GitFolders, gitFoldersOf } from "../../git/folders.js";
import { ON_TRIAL } from "../../measure/on-trial.js";
import { INSIDE_MODEL_CALL } from "../../model/model.js";
import { addedBullet } from "../../playbook/ops.js";
import { isWithheld } from "../../render/holdout.js";
import type { Location } from "../../store/location.js";
import { asObject, asString, type JsonObject } from "../../text/json.js";
import { AFTER_CALLS, AGENT_NAMES, CONTEXT } from "./agents.js";
import { failureIn } from "./call-failures.js";
import { type HookCall, playbookOf, replyWith } from "./event.js";
import type { BulletToHand } from "./failure-index.js";
import { IndexCache } from "./index-cache.js";
import { SessionNotes } from "./session-notes.js";
import { hookModel } from "./state.js";

const MOST_BULLETS = 3;
/** A fact, since an agent may take an order that follows a tool's output for an injection. */
const OPENING = "This project's playbook has a lesson from earlier runs about this failure:";

/** Answers the event after a call from the cache. Undefined leaves the event to `runHook`. */
export function answerFromCache(call: HookCall): JsonObject | undefined {
  const event = asObject(call.event);
  const isAfterCall = AFTER_CALLS.includes(asString(event.hook_event_name) ?? "");
  if (!isAfterCall || !AGENT_NAMES.some((name) => name === call.agent)) return undefined;
  const location = playbookOf(call);
  const failure = location && !call.env[INSIDE_MODEL_CALL] && failureIn(call, location.root);
  if (!failure) return {};
  const repo = gitFoldersOf(location.root);
  const index = repo && !call.env[ON_TRIAL] && new IndexCache(repo, location).read();
  if (!index) return undefined;
  const bullets = index.about(failure);
  if (bullets.length === 0) return index.mayMatchIfRedacted(failure) ? undefined : {};
  return drawnAmong(bullets, call, repo, location).length > 0
    ? undefined
    : handOver(bullets, event, repo, location);
}

/** Those that this session's holdout withholds, unless a block gives them to every session. */
export function drawnAmong(
  bullets: readonly BulletToHand[],
  { agent = "", event }: HookCall,
  repo: GitFolders,
  { path }: Location,
): BulletToHand[] {
  const share = hookModel(repo, agent, path)?.holdout;
  const key = asString(asObject(event).session_id) ?? "";
  if (!share) return [];
  return bullets.filter(
    ({ id, text, isPinned }) =>
      !isPinned && isWithheld(addedBullet({ op: "add", id, section: "", text }), { share, key }),
  );
}

/**
 * Gives the bullets that this session has not had after a failure yet. They are not noted as shown,
 * and the agent gets no id to cite: `effect` would then count a run that had a bullet only because
 * it failed as one that failed in spite of the bullet.
 */
export function handOver(
  bullets: readonly BulletToHand[],
  event: JsonObject,
  repo: GitFolders,
  { path }: Location,
): JsonObject {
  const session = asString(event.session_id);
  if (!session)
    throw new AceError("bad-input", "A hook's event had no session_id, so it gave no bullet.");
  const notes = new SessionNotes(repo, path, session);
  const handed: string[] = [];
  let context = OPENING;
  for (const { id, text } of bullets.slice(0, MOST_BULLETS)) {
    const longer = `${context}\n- ${text}`;
    if (Buffer.byteLength(longer) > CONTEXT.bytes || !notes.claim(id, asString(event.agent_id)))
      continue;
    context = longer;
    handed.push(id);
  }
  if (handed.length === 0) return {};
  return replyWith(event, context, `ace: gave the agent ${handed.join(", ")} for this failure.`);
}
