import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "./attempt.js";
import { parcelTasks } from "./parcels.js";
import { type RunCommand, say } from "./stage.js";

const RUNS_IN_A_WEEK = 12;
const PLAYBOOK = ["-p", "parcels"];

/** A mistake that recurs, its lesson, and `effect` on the runs before and after. */
export async function twoWeeks(run: RunCommand, folder: string): Promise<void> {
  const work = (week: number, playbook: string): string => {
    const tasks = parcelTasks(week * RUNS_IN_A_WEEK, RUNS_IN_A_WEEK)
      .trim()
      .split("\n");
    const logs = tasks.map((task) => {
      const { steps = [], ...log } = attempt(JSON.parse(task), playbook);
      const prompt = { type: "message", role: "system", text: playbook };
      return `${JSON.stringify({ ...log, steps: playbook ? [prompt, ...steps] : steps })}\n`;
    });
    writeFileSync(join(folder, `week-${week}.jsonl`), logs.join(""));
    return `week-${week}.jsonl`;
  };
  say("Does a lesson do anything? A scripted agent prices parcels, and keeps making one mistake.");
  const first = work(1, "");
  await run("ace", ["failures", first, ...PLAYBOOK]);
  await run("ace", ["learn", first, ...PLAYBOOK]);
  say("The next week it has the lesson in its prompt. Its ordinary logs tell what that did.");
  const second = work(2, await run("ace", ["render", ...PLAYBOOK]));
  await run("ace", ["effect", first, second, ...PLAYBOOK]);
}
