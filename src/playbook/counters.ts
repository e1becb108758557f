import type { Bullet } from "./bullet.js";

export const COUNTERS = ["helpful", "harmful"] as const;
export type Counters = Pick<Bullet, (typeof COUNTERS)[number]>;
export const NONE: Readonly<Counters> = { helpful: 0, harmful: 0 };

export function difference(a: Counters, b: Counters): Counters {
  return { helpful: a.helpful - b.helpful, harmful: a.harmful - b.harmful };
}

export function negated(counters: Counters): Counters {
  return difference(NONE, counters);
}

export function areEqual(a: Counters, b: Counters): boolean {
  return a.helpful === b.helpful && a.harmful === b.harmful;
}
