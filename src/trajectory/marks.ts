import { shortHash } from "../text/hash.js";
import type { Marks, Step, Trajectory } from "./trajectory.js";

/**
 * Hashes each step with its origin, which a copy of the session keeps. Results are left out, since
 * some agents trim or replace them in a copy. Undefined if no step has an origin.
 */
export function marksOf(
  { task, steps }: Trajectory,
  origins: ReadonlyMap<Step | "task", string>,
): Marks | undefined {
  if (origins.size === 0) return undefined;
  const counts = new Map<string, number>();
  const markOf = (origin: string | undefined, ...content: string[]): string | null => {
    if (origin === undefined) return null;
    const mark = shortHash(origin, ...content);
    // One origin may cover a whole session, in which the user says "go on" many times.
    const earlier = counts.get(mark) ?? 0;
    counts.set(mark, earlier + 1);
    return earlier === 0 ? mark : shortHash(mark, String(earlier));
  };
  return {
    task: task ? markOf(origins.get("task"), task) : null,
    steps: steps.map((step) =>
      step.type === "message"
        ? markOf(origins.get(step), step.text)
        : markOf(origins.get(step), step.name, step.input, step.unfinished ? "open" : ""),
    ),
  };
}
