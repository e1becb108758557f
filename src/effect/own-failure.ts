import { jobOf } from "../learn/observe/commands.js";
import type { ObservedRun, SeenFailure } from "../learn/observe/observation.js";
import { runsOf, type Sighting } from "../learn/patterns/patterns.js";
import { KNOWN_CAUSES } from "../learn/rules/known-causes.js";
import { parseShell } from "../learn/rules/shell.js";
import type { Bullet } from "../playbook/bullet.js";

/** The failure that a bullet is about, in a set of runs. */
export interface OwnFailure {
  signature: string | null;
  failed: ReadonlySet<ObservedRun>;
  /** It is a check that finds faults, and so has worked. A bullet says what to do then. */
  isCheck: boolean;
  couldMeet(run: ObservedRun): boolean;
}

export function ownFailure(
  { text }: Bullet,
  signature: string | null,
  sightings: readonly Sighting<SeenFailure>[],
  /** By call, the runs in which it failed with any error. */
  failing: ReadonlyMap<string, readonly ObservedRun[]>,
): OwnFailure {
  const failures = sightings.map(({ observation }) => observation);
  // A call that the bullet rules out has not stopped failing when only its error is a new one.
  const calls = new Set(failures.flatMap(({ tool, call }) => (tool ? [] : call)));
  const ruledOut = [...calls].filter((call) => text.includes(`, not \`${call}\``));
  const failed = new Set([
    ...runsOf(sightings),
    ...ruledOut.flatMap((call) => failing.get(call) ?? []),
  ]);
  // A run that follows the bullet makes the advised call in place of the one that fails.
  const named = [...text.matchAll(/`([^`\n]+)`/g)].map(([, code = ""]) => code);
  const jobs = [...new Set([...failures.map(({ call }) => call), ...named])].flatMap((code) =>
    parseShell(code.replace(/<\w+>/g, "…")).slice(0, 1).map(jobOf),
  );
  const isOfAnyCall =
    jobs.length === 0 ||
    failures.some(
      ({ cause, known }) =>
        cause === "folder" ||
        cause === "no-file" ||
        KNOWN_CAUSES.some(({ name, isOfShell }) => name === known && isOfShell),
    );
  const isRelated = (call: string): boolean =>
    isOfAnyCall || jobs.some((job) => call.startsWith(job) && (call[job.length] ?? " ") === " ");
  return {
    signature,
    failed,
    isCheck: failures.length > 0 && failures.every(({ cause }) => cause === "faults"),
    couldMeet: (run) =>
      failed.has(run) ||
      run.worked.some(isRelated) ||
      run.observations.some((each) => each.kind === "failure" && isRelated(each.call)),
  };
}
