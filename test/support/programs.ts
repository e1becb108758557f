import { findProgram } from "../../src/system/run-program.js";

/**
 * Skips a test on a machine that lacks a program, and gives the program's path on one that has it.
 * A list names alternatives. With ACE_NO_SKIPS, as in CI, the test fails instead.
 */
export function needs({ skip }, ...alternatives) {
  const path = alternatives.map((name) => findProgram(name)).find(Boolean);
  if (path) return path;
  const reason = `needs ${alternatives.join(" or ")}, which is not installed`;
  if (process.env.ACE_NO_SKIPS) throw new Error(`This test ${reason}.`);
  process.stderr.write(`Skipped a test that ${reason}.\n`);
  return skip(reason);
}
