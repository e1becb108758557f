import { setFlagsFromString } from "node:v8";
import { isExpected, messageOf } from "../errors.js";
import { answerFromCache } from "../integrations/hooks/after-call.js";
import type { HookCall } from "../integrations/hooks/event.js";
import { readHookCall, sendReply } from "./hook-io.js";
import type { answerHook } from "./hook-run.js";

const REGEXP_FLAGS = ["regexp-optimization", "regexp-peephole-optimization"];

/** `ace hook run`, built as one small file, since an agent waits for it after every call. */
export async function quickHook(
  args: readonly string[],
  wholeHook: () => Promise<{ answerHook: typeof answerHook }>,
): Promise<never> {
  try {
    const call = await readHookCall(args);
    const reply = quickReply(call);
    return await (reply ? sendReply(reply) : (await wholeHook()).answerHook(args, call));
  } catch (error) {
    process.stderr.write(`ace: ${messageOf(error)}\n`);
    return sendReply({});
  }
}

function quickReply(call: HookCall): object | undefined {
  // Naming a failure runs a hundred patterns once each. To optimise them takes longer than it saves.
  for (const flag of REGEXP_FLAGS) setFlagsFromString(`--no-${flag}`);
  try {
    return answerFromCache(call);
  } catch (error) {
    // The whole hook meets the same fault, and notes it for `ace hook status`.
    if (!isExpected(error)) throw error;
    return undefined;
  } finally {
    for (const flag of REGEXP_FLAGS) setFlagsFromString(`--${flag}`);
  }
}
