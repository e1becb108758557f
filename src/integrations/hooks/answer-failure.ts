import { playbookOnTrial } from "../../measure/on-trial.js";
import { idsInBlocks } from "../../store/block-bullets.js";
import { openStore } from "../../store/store.js";
import type { JsonObject } from "../../text/json.js";
import { redactWithin } from "../../text/redact-within.js";
import type { Reader } from "../../workflows/render.js";
import { drawnAmong, handOver } from "./after-call.js";
import { currentIndex } from "./build-failure-index.js";
import { failureIn } from "./call-failures.js";
import type { HookCall } from "./event.js";

/** Answers the event after a call where the cache alone cannot. */
export async function answerFailure(
  open: Reader & HookCall,
  event: JsonObject,
): Promise<JsonObject> {
  const store = await openStore(open);
  const redact = (line: string, context: string[]): string =>
    redactWithin([line], context, store.config.redact ?? [])[0] ?? line;
  const [plain, redacted] = [failureIn(open, store.root), failureIn(open, store.root, redact)];
  if (!plain || !redacted) return {};
  const failure = { ...plain, names: [...redacted.names, ...plain.names] };
  const bullets = (await currentIndex(store, open)).about(failure);
  // A playbook that is on trial is being scored whole.
  const drawn = playbookOnTrial(open.env, open) ? [] : drawnAmong(bullets, open, store.repo, store);
  const supplied = drawn.length > 0 ? await idsInBlocks(open) : new Set();
  const allowed = bullets.filter((bullet) => !drawn.includes(bullet) || supplied.has(bullet.id));
  return allowed.length > 0 ? handOver(allowed, event, store.repo, store) : {};
}
