import { shortHash } from "../text/hash.js";
import { type Bullet, sameWords } from "./bullet.js";
import { scopeOf } from "./scope.js";

/** A bullet under another heading or for another place means something else. */
export function saysTheSame(bullet: Bullet, other: Bullet | undefined): boolean {
  return (
    bullet.text === other?.text &&
    bullet.section === other.section &&
    sameWords(scopeOf(bullet), scopeOf(other))
  );
}

/** The ids that stand for one thing in one of these playbooks, and for another thing in another. */
export function clashingIds(playbooks: readonly (readonly Bullet[])[]): Set<string> {
  const earlier = new Map<string, Bullet[]>();
  const clashing = new Set<string>();
  for (const bullets of playbooks) {
    for (const bullet of bullets)
      if (earlier.get(bullet.id)?.some((other) => !saysTheSame(bullet, other)))
        clashing.add(bullet.id);
    for (const bullet of bullets)
      if (!earlier.get(bullet.id)?.push(bullet)) earlier.set(bullet.id, [bullet]);
  }
  return clashing;
}

/** What stands before such an id in a prompt. The whole is an id too, and no other playbook's. */
export function idPrefixOf(playbook: string): string {
  const isFit = /^\p{L}[\p{L}\p{N}_-]{0,29}$/u.test(playbook);
  return `${isFit ? playbook : `p${shortHash(playbook).slice(0, 6)}`}__`;
}
