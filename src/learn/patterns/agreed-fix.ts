import type { Fix, SeenFailure } from "../observe/observation.js";
import { byValue, independent, runsOf, type Sighting } from "./patterns.js";

const SAME_CALL: readonly Fix["how"][] = ["form", "without", "in"];
const RUNS_TO_OUTWEIGH = 4;

/**
 * The next call that worked is often not the fix. So it is named only if it is the same call
 * changed, or if most of the runs agree on it.
 */
export function agreedFix(sightings: readonly Sighting<SeenFailure>[]): Fix | undefined {
  const nameOf = ({ how, what }: Fix): string => `${how} ${what}`;
  const all = runsOf(sightings).length;
  for (const [name, some] of byValue(sightings, ({ fixes }) => fixes.map(nameOf))) {
    const named = ({ observation }: Sighting<SeenFailure>): Fix[] =>
      observation.fixes.filter((fix) => nameOf(fix) === name);
    const opposed = some.filter((each) => named(each).some(({ isUnwanted }) => isUnwanted));
    const proving = some.filter((each) =>
      named(each).some(({ isUnproven, isUnwanted }) => !isUnproven && !isUnwanted),
    );
    const fixes = some.flatMap(named);
    const [fix] = fixes;
    // An objection may have been to something else, so one among very many runs is let pass.
    if (!fix || runsOf(proving).length <= RUNS_TO_OUTWEIGH * runsOf(opposed).length) continue;
    const isAgreed = independent(runsOf(proving)) >= 2 && 2 * runsOf(some).length > all;
    const isOrdered = fixes.some((each) => each.isOrdered) || undefined;
    const { how, what, isUnknown } = fix;
    if (isAgreed || (SAME_CALL.includes(how) && !isUnknown))
      return { how, what, isOrdered, isUnknown };
  }
  return undefined;
}

export function describeFix({ how, what }: Fix): string {
  if (how === "without") return `run it without \`${what}\``;
  if (how === "in") return `run it in ${what === "." ? "the repository's root" : `\`${what}\``}`;
  if (how === "file") return `the file is \`${what}\``;
  return `${how === "instead" ? "use" : "run"} \`${what}\`${how === "first" ? " first" : ""}`;
}
