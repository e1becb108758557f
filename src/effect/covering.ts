import type { SeenFailure } from "../learn/observe/observation.js";
import type { Origins } from "../learn/patterns/origins.js";
import type { Pattern } from "../learn/patterns/patterns.js";
import { saysGist } from "../learn/said-already.js";
import type { Survivors } from "../playbook/apply.js";
import type { Bullet } from "../playbook/bullet.js";
import { byId } from "../playbook/ops.js";

/** For a failure, the bullets that it gave, and then those that warn of it in other words. */
export type Covering = (failure: Pattern<SeenFailure>) => Bullet[];

export function coveringAmong(
  bullets: readonly Bullet[],
  origins: Origins,
  survivors: Survivors,
): Covering {
  const live = byId(bullets);
  const naming = new Map<string, Bullet[]>();
  return ({ key, sightings }) => {
    const given = origins.of(key).flatMap(({ id }) => live.get(survivors.get(id) ?? id) ?? []);
    const failure = sightings.at(-1)?.observation;
    if (!failure) return [...new Set(given)];
    const { call } = failure;
    const near = naming.get(call) ?? bullets.filter(({ text }) => text.includes(call));
    naming.set(call, near);
    return [...new Set([...given, ...near.filter(({ text }) => warnsOf(text, failure))])];
  };
}

/** Whether a bullet's text names the call, and quotes its error or rules it out. */
export function warnsOf(
  text: string,
  { call, cause, error }: Pick<SeenFailure, "call" | "cause" | "error">,
): boolean {
  if (!text.includes(call)) return false;
  const isAboutCall = cause === "form" || cause === "missing" || cause === "folder";
  return (
    (cause !== "faults" && error.length > 10 && text.includes(error)) ||
    (isAboutCall && /[ /]/.test(call) && saysGist(text, { subject: call }))
  );
}
