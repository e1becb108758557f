import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, inject, test } from "vitest";
import { needs } from "../support/programs.js";
import { SCENES, Scene } from "./scenes.js";

// `npm run kills` stops each command at every step, and at many more times.
const isThorough = inject("isThorough");
const RANDOM_TIMES = isThorough ? 30 : 2;
const TIMEOUT = isThorough ? 3_600_000 : 900_000;

/** The steps on either side of a branch's move, where a kill can do the most harm. */
function isNearMove(step, at, steps) {
  return (
    /^inside git (update-ref|read-tree)/.test(step) ||
    steps[at - 1]?.startsWith("inside git update-ref")
  );
}

/** As when a container is stopped: git dies with ace, and cannot tidy up. */
function killWithChildren(child) {
  if (!child.kill("SIGSTOP")) return;
  // A stopped parent reaps no child, so these ids stay theirs.
  const { stdout } = spawnSync("pgrep", ["-P", String(child.pid)], { encoding: "utf8" });
  for (const pid of stdout.match(/\d+/g) ?? []) process.kill(Number(pid), "SIGKILL");
  child.kill("SIGKILL");
}

describe.concurrent("after SIGKILL, the same command gives what an unbroken run gives", () => {
  test.for(Object.keys(SCENES))("%s", { timeout: TIMEOUT }, async (name, context) => {
    needs(context, "pgrep");
    const scene = await Scene.of(name);
    const { steps, state, ms } = await scene.unbroken();
    let stopped = 0;
    for (const step of isThorough ? steps : steps.filter(isNearMove))
      await scene.trial(async (box) => {
        if ((await scene.start(box, { TRIP_AT: step }).done).status === null) stopped++;
        await scene.expectRecovery(box, state, step);
      });
    // Commits are gathered by the clock, so a run may have fewer steps than the first had.
    expect(stopped).toBeGreaterThan(0);
    const atSteps = stopped;
    // Most of a run is spent starting up, so the times are taken from its later part.
    const shares = fc.sample(fc.noBias(fc.integer({ min: 30, max: 100 })), RANDOM_TIMES);
    for (const [at, share] of shares.entries())
      await scene.trial(async (box) => {
        const { child, done } = scene.start(box);
        await sleep((ms * share) / 100);
        if (at % 2 === 0) killWithChildren(child);
        else child.kill("SIGKILL");
        if ((await done).status === null) stopped++;
        await scene.expectRecovery(box, state, `${share}% of the way`);
      });
    if (isThorough)
      process.stdout.write(
        `${name}: killed at ${atSteps} steps, and ${stopped - atSteps} random times\n`,
      );
  });
});
