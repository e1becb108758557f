import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { print } from "../output.js";
import { DEMO_LOGS } from "./logs.js";
import { type RunCommand, runnerIn, say } from "./stage.js";
import { twoWeeks } from "./two-weeks.js";

/** Shows the loop in a scratch repository and, given a `page` to write, a before and after. */
export async function tour({ keep, page }: { keep?: boolean; page?: string }): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "ace-demo-"));
  try {
    for (const [name, log] of Object.entries(DEMO_LOGS))
      writeFileSync(join(folder, name), `${JSON.stringify(log)}\n`);
    const run = runnerIn(folder);
    await walkThrough(run);
    await twoWeeks(run, folder);
    if (page) await (await import("./before-and-after.js")).beforeAndAfter(run, folder, page);
    if (keep) print("", `The repository is in ${folder}`);
  } finally {
    if (!keep) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function walkThrough(run: RunCommand): Promise<void> {
  say("A scratch repository, and three made-up runs of a coding agent. No key and no network.");
  await run("ace", ["init"]);
  say("On Monday the agent stumbles twice. ace draws the lessons and commits them.");
  await run("ace", ["learn"], "monday.jsonl");
  say("The commit gives its evidence, and a trailer for programs to read.");
  await run("git", ["log", "-1", "--format=%B"]);
  say(
    "A later run follows that advice, which counts as a vote. People teach too, not always well.",
  );
  await run("ace", ["learn", "tuesday.jsonl", "friday.jsonl", "--trusted-user"]);
  await run("git", ["log", "--oneline"]);
  say("This is what goes into the agent's system prompt.");
  await run("ace", ["render"]);
  say("Rerunning tests until they pass is a bad lesson. It is a commit, so Git takes it back.");
  await run("git", ["revert", "--no-edit", "HEAD"]);
  await run("ace", ["render"]);
  say("A log teaches once, so the same one does not bring it back.");
  await run("ace", ["learn"], "friday.jsonl");
}
