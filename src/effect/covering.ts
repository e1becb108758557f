import type { SeenFailure } from "../learn/observe/observation.js";
import type { Origins } from "../learn/patterns/origins.js";
import type { Pattern } from "../learn/patterns/patterns.js";
import { saysGist } from "../learn/said-already.js";
import type { Survivors } from "../playbook/apply.js";
import type { Bullet } from "../playbook/bullet.js";

export interface BulletsWithOrigins {
  bullets: readonly Bullet[];
  origins: Origins;
  survivors: Survivors;
}

/** The bullets that this failure gave, and then those that warn of it in other words. */
export function covering(
  { key, sightings }: Pattern<SeenFailure>,
  { bullets, origins, survivors }: BulletsWithOrigins,
): Bullet[] {
  const ids = origins.of(key).map(({ id }) => survivors.get(id) ?? id);
  const { call = "", cause, error = "" } = sightings.at(-1)?.observation ?? {};
  const isAboutCall = cause === "form" || cause === "missing" || cause === "folder";
  const speaksOfIt = ({ text }: Bullet): boolean =>
    text.includes(call) &&
    ((cause !== "faults" && error.length > 10 && text.includes(error)) ||
      (isAboutCall && /[ /]/.test(call) && saysGist(text, { subject: call })));
  return [
    ...new Set([...bullets.filter(({ id }) => ids.includes(id)), ...bullets.filter(speaksOfIt)]),
  ];
}
