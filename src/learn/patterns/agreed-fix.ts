import type { Fix, SeenFailure } from "../observe/observation.js";
import { byValue, independent, runsOf, type Sighting } from "./patterns.js";

const SAME_CALL: readonly Fix["how"][] = ["form", "without", "in"];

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
    const proving = some.filter((each) => named(each).some(({ isUnproven }) => !isUnproven));
    const fixes = some.flatMap(named);
    const [fix] = fixes;
    if (!fix || proving.length === 0) continue;
    const isAgreed = independent(runsOf(proving)) >= 2 && 2 * runsOf(some).length > all;
    const isOrdered = fixes.some((each) => each.isOrdered) || undefined;
    if (isAgreed || SAME_CALL.includes(fix.how)) return { how: fix.how, what: fix.what, isOrdered };
  }
  return undefined;
}

export function describeFix({ how, what }: Fix): string {
  if (how === "without") return `run it without \`${what}\``;
  if (how === "in") return `run it in ${what === "." ? "the repository's root" : `\`${what}\``}`;
  if (how === "file") return `the file is \`${what}\``;
  return `${how === "instead" ? "use" : "run"} \`${what}\`${how === "first" ? " first" : ""}`;
}
