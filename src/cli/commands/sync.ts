import type { Outbox } from "../../branches/outbox.js";
import { isExpected, withRemedy } from "../../errors.js";
import { hintOptions } from "../../system/hint.js";
import { oneLine } from "../../text/plain.js";
import { COVERS_ALL, command, flag, storeOptions, WRITES } from "../command.js";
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
    ...COVERS_ALL,
    ...BRANCH,
    push: flag("Push what `learn --push` could not, and the review branches"),
  },
  async run(args) {
    const { sync, unsent } = await import("../../workflows/sync.js");
    const { describeSynced } = await import("../views/branches.js");
    const { coverBranches } = await import("../../workflows/coverage.js");
    const { reportFailures, underHeadings } = await import("../several.js");
    const { coverage, hasWork } = await coverBranches(storeOptions(args), args);
    if (coverage.first && !args.dryRun)
      await (await import("../../store/land.js")).recover(coverage.first);
    // These move the base, so they all go before any branch is replayed on it.
    const sent = await coverage.each(async (store) => {
      const outbox = args.push && hasWork(store) ? await unsent(store) : null;
      const say = (line: string): void =>
        (args.json ? note : print)(coverage.isSeveral ? oneLine(`${store.path}: ${line}`) : line);
      if (outbox) await send(outbox, args.dryRun, say);
      return outbox;
    });
    const results = await coverage.each(async (store) => (hasWork(store) ? sync(store, args) : []));
    reportFailures(coverage);
    const synced = coverage.listed(results);
    if (args.json) return printJson(synced);
    if (synced.length === 0 && !sent.some(([, outbox]) => outbox) && !process.exitCode)
      return print(`There is no review branch to sync${args.push ? ", and nothing to push" : ""}.`);
    print(
      underHeadings(
        coverage,
        results.map(([store, each]) => [
          store,
          each.flatMap((one) => describeSynced(one, hintOptions(store))),
        ]),
      ),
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
