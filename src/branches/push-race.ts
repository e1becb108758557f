import { setTimeout as sleep } from "node:timers/promises";
import { AceError } from "../errors.js";

const MOST_ATTEMPTS = 40;
const LONGEST_WAIT_MS = 30_000;

/**
 * Tries until `push` gives something other than null, which means that someone else got there
 * first. Each race has a winner, so a fleet always moves on. Waits grow from the time that one try
 * takes.
 */
export async function untilPushed<Result>(push: () => Promise<Result | null>): Promise<Result> {
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const began = performance.now();
    const result = await push();
    if (result !== null) return result;
    await sleep(
      Math.random() * Math.min(LONGEST_WAIT_MS, (performance.now() - began) * 1.5 ** attempt),
    );
  }
  throw new AceError("repository-busy", `Others pushed first ${MOST_ATTEMPTS} times in a row.`);
}
