import type { Outbox } from "../../branches/outbox.js";
import { isExpected, withRemedy } from "../../errors.js";
import { command, flag, storeFor, WRITES } from "../command.js";
import { BRANCH } from "../options.js";
import { fail, note, print, printJson } from "../output.js";

export const syncCommand = command({
  usage: "sync",
  summary: "Replay the review branches on their base's tip",
  examples: {
    "git pull && ace sync": "After a merge: drop what has landed",
    "ace sync --pr": "Also fetch and push, so that the pull request can merge",
  },
  options: {
    ...WRITES,
    ...BRANCH,
    push: flag("Push what `learn --push` could not, and the review branches"),
  },
  async run(args) {
    const { sync, unsent } = await import("../../workflows/sync.js");
    const { describeSynced } = await import("../views/branches.js");
    const store = await storeFor(args);
    const outbox = args.push ? await unsent(store) : null;
    if (outbox) await send(outbox, args.dryRun, args.json ? note : print);
    const results = await sync(store, args);
    if (args.json) return printJson(results);
    if (results.length === 0 && !outbox)
      return print(`There is no review branch to sync${args.push ? ", and nothing to push" : ""}.`);
    print(
      results.flatMap(describeSynced),
      args.dryRun ? [(await import("../views/edit.js")).DRY_RUN] : [],
    );
  },
});

/** A refusal here must not keep the review branches from being pushed. */
async function send(
  outbox: Outbox,
  dryRun: boolean | undefined,
  say: (line: string) => void,
): Promise<void> {
  if (dryRun) return say(`Would push what waits for ${outbox.name}.`);
  try {
    const { describePushed } = await import("../views/branches.js");
    for (const line of describePushed(await outbox.send())) say(line);
  } catch (error) {
    if (!isExpected(error)) throw error;
    fail(
      `${withRemedy(error)}\nThe lessons are safe on ${outbox.ref}. \`git update-ref -d\` with that name drops them.`,
    );
  }
}
