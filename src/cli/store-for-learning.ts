import { isAceError } from "../errors.js";
import { openStore, type Store } from "../store/store.js";
import { counted } from "../text/plain.js";
import type { LearnRequest } from "../workflows/learn/learn.js";
import { storeFor, where } from "./command.js";
import { logsFor } from "./logs.js";
import { fail, note } from "./output.js";

type LearnArguments = Parameters<typeof logsFor>[0] &
  Parameters<typeof storeFor>[0] & { queued?: boolean; dryRun?: boolean; estimate?: boolean };

/** Null if the playbook's name is misspelt. That is reported, and what was piped in is queued. */
export async function storeForLearning(
  args: LearnArguments,
  request: LearnRequest,
): Promise<Store | null> {
  const writes = !args.dryRun && !args.estimate;
  const runs = () => import("../workflows/misspelt-runs.js");
  try {
    const store = await storeFor(args);
    if (args.queued && args.playbook && writes) await (await runs()).claimMisspeltRuns(store);
    return store;
  } catch (error) {
    const namesLogs = args.logs?.length || process.argv.includes("-");
    const mayBePiped = namesLogs || !(args.queued || args.sessions || process.stdin.isTTY);
    if (!isAceError(error, "no-playbook") || !writes || !mayBePiped) throw error;
    // At once, since a pipe may never end.
    fail(error.message);
    const store = await openStore({ ...where(args), mayBeNew: true });
    const { queuePipedRuns } = await runs();
    const logs = await logsFor({ ...args, sessions: false });
    const held = await queuePipedRuns(store, logs, request, error.message);
    for (const message of held.errors) fail(message);
    if (held.queued > 0)
      note(
        `The queue keeps the ${counted(held.queued, "trajectory", "trajectories")} that you piped in. \`ace learn --queued\`, with the right -p, finishes the job.`,
      );
    return null;
  }
}
