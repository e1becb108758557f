import { messageOf } from "../errors.js";
import type { HookCall } from "../integrations/hooks/event.js";
import { runHook } from "../integrations/hooks/run.js";
import { readHookCall, sendReply } from "./hook-io.js";

/** Replies whatever happens. `call` is given if standard input has been read already. */
export async function answerHook(args: readonly string[], call?: HookCall): Promise<never> {
  let reply: object = {};
  try {
    reply = await runHook(call ?? (await readHookCall(args)));
  } catch (error) {
    process.stderr.write(`ace: ${messageOf(error)}\n`);
  }
  return sendReply(reply);
}
