import { withRemedy } from "../errors.js";
import { indexBy } from "../lists.js";
import type { Store } from "../store/store.js";
import { oneLine } from "../text/plain.js";
import type { Coverage } from "../workflows/coverage.js";
import { fail } from "./output.js";
import { paint } from "./views/style.js";

/** Among several playbooks, each one's lines go under its path. One that has none is left out. */
export function underHeadings(
  { isSeveral }: Coverage,
  parts: readonly [Store, readonly string[]][],
): string[] {
  return parts
    .filter(([, lines]) => lines.length > 0)
    .flatMap(([{ path }, lines], at) =>
      isSeveral ? [...(at > 0 ? [""] : []), paint.bold(oneLine(`${path}:`)), ...lines] : lines,
    );
}

/**
 * Reports the playbooks that have failed since the last call, with each cause once. If one cause
 * stopped them all, it is the whole command's failure.
 */
export function reportFailures(coverage: Coverage): void {
  const failures = coverage.failures.splice(0);
  const causes = indexBy(failures, ({ error }) => [withRemedy(error)]);
  if (failures.length > 1 && causes.size === 1 && !coverage.first) throw failures[0]?.error;
  for (const [cause, struck] of causes) {
    const unnamed = struck.map(({ playbook }) => playbook).filter((path) => !cause.includes(path));
    fail(unnamed.length > 0 ? `${oneLine(unnamed.join(", "))}: ${cause}` : cause);
  }
}
