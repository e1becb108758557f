import { cpSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runsThatTeach, splicedPlaybook } from "./inputs.js";
import { ace, git, repository, scratch } from "./workbench.js";

/** A repository in which this many lessons wait for review, one to a commit. */
export async function backlog({ bullets, pending }) {
  const folder = await repository(splicedPlaybook(bullets));
  const { stdout } = await ace(folder, ["learn", "--review", runsThatTeach(pending)]);
  if (!stdout.includes(`${pending} commits`))
    throw new Error(`Not every run made a commit:\n${stdout.slice(-300)}`);
  // Git's own clean-up, which is off here, would have packed so many objects.
  await git(folder, "gc", "--quiet");
  return folder;
}

/** Only the learning is timed. Each round has a log of its own. */
export async function learnAfterMove(folder, round) {
  writeFileSync(join(folder, "app.js"), `// Version ${round}\n`);
  await git(folder, "add", "app.js");
  await git(folder, "commit", "--quiet", "-m", "Work on the app");
  const run = await ace(folder, ["learn", "--review", runsThatTeach(1, 9000 + round)]);
  if (!run.stdout.includes("1 bullet added")) throw new Error(`It taught nothing:\n${run.stdout}`);
  return run;
}

/** On a copy, so that it can be done again. */
export async function rejectAll(folder, pending) {
  const copy = mkdtempSync(join(scratch, "copy-"));
  cpSync(folder, copy, { recursive: true });
  const run = await ace(copy, ["review", "--reject", "all", "--json"]);
  const { length } = JSON.parse(run.stdout).rejected;
  if (length !== pending) throw new Error(`${length} of ${pending} were rejected.`);
  return run;
}
