import type { Bullet } from "../playbook/bullet.js";
import { isWithinScope } from "../playbook/scope.js";
import { forEachInTurns } from "../system/safe-stop.js";
import { CONTRADICTION_OVERLAP, covers, mayLack, seemsToContradict } from "../text/similarity.js";
import { type Wording, wordingOf } from "../text/wording.js";
import { TermSets } from "./term-sets.js";

export interface Worded {
  bullet: Bullet;
  wording: Wording;
}

/** Two bullets, the fuller one first. */
export type Pair = [Worded, Worded];

export interface Findings {
  duplicates: Pair[];
  contradictions: Pair[];
}

/**
 * The fuller bullet may say more, and that must not spread to places that it was never for. So it
 * takes in a bullet for other places only if the two say the same.
 */
export function mayTakeIn([whole, part]: Pair): boolean {
  return isWithinScope(part.bullet, whole.bullet) || covers(part.wording, whole.wording);
}

/** The fullest first, since it is the one that a merge keeps. Among equals, the earliest. */
export async function byFullness(bullets: readonly Bullet[]): Promise<Worded[]> {
  const worded: Worded[] = [];
  await forEachInTurns(bullets, (bullet) =>
    worded.push({ bullet, wording: wordingOf(bullet.text) }),
  );
  return worded.sort(
    (a, b) =>
      b.wording.terms.size - a.wording.terms.size ||
      b.wording.exact.length - a.wording.exact.length,
  );
}

/**
 * Compares by words alone. A text that may lack k of another's terms must have one of any k + 1 of
 * them, so only the holders of its rarest few are looked at, and not every pair.
 */
export async function findByWords(
  sorted: readonly Worded[],
  mayMerge: (bullet: Bullet) => boolean,
): Promise<Findings> {
  const findings: Findings = { duplicates: [], contradictions: [] };
  const sets = new TermSets(sorted.map(({ wording }) => wording.terms));
  const exact = new Map<string, Worded>();
  await forEachInTurns(sorted, (part, at) => {
    const { wording } = part;
    const copy = exact.get(wording.exact);
    const reach = {
      rarest: Math.max(1, mayLack(wording)) + 1,
      lacking: Math.floor(wording.terms.size * (1 - CONTRADICTION_OVERLAP)),
    };
    const near = new Set([
      ...(copy ? [copy] : []),
      ...sets.near(at, reach).map((other) => sorted[other] as Worded),
    ]);
    const whole = mayMerge(part.bullet)
      ? [...near].find(
          (other) =>
            mayMerge(other.bullet) && covers(other.wording, wording) && mayTakeIn([other, part]),
        )
      : undefined;
    if (whole) {
      findings.duplicates.push([whole, part]);
      return;
    }
    for (const other of near)
      if (seemsToContradict(other.wording, wording)) findings.contradictions.push([other, part]);
    if (mayMerge(part.bullet)) exact.set(wording.exact, part);
    sets.offer(at);
  });
  return findings;
}
