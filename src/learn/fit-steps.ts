import type { Step } from "../trajectory/trajectory.js";
import { LEAST_CHARS, type ShownStep } from "./step-text.js";
import type { Tier } from "./step-tiers.js";

/** The most that one step gets, at first and then out of the room that is left. */
const MOST_CHARS: Record<Tier, [number, number]> = {
  policy: [6500, 12_000],
  needed: [3000, 6000],
  fix: [2500, 6000],
  useful: [1500, 4000],
  rest: [400, 1500],
};
/** Of the room that earlier tiers have left, how much a tier may grow into at first. */
const SHARE: Record<Tier, number> = { policy: 0.45, needed: 0.5, fix: 0.7, useful: 0.6, rest: 1 };

/** Shares out the room among the steps, tier by tier in this order, and gives their lines. */
export function fit(steps: readonly ShownStep[], room: number, order: readonly Tier[]): string[] {
  const limits = new Map<number, number>();
  const size = (): number => sizeOf(layOut(steps, limits));
  const tiers = order.map((tier) => {
    const members = steps.flatMap((step, at) => (step.tier === tier ? [at] : []));
    const fits = (count: number, limit: number, most: number): boolean => {
      // The first and last members stay longest, as they hold how it began and how it ended.
      members.forEach((at, place) => {
        if (place < Math.floor(count / 2) || place >= members.length - Math.ceil(count / 2))
          limits.set(at, limit);
        else limits.delete(at);
      });
      return size() <= most;
    };
    const spent = size();
    const share = spent + (room - spent) * SHARE[tier];
    const affordable = Math.min(members.length, Math.floor(room / 10));
    const count = largest(0, affordable, (some) =>
      fits(some, LEAST_CHARS, tier === "policy" ? share : room),
    );
    let limit = LEAST_CHARS;
    const grow = (upTo: number, most: number): void => {
      if (count > 0) limit = largest(limit, upTo, (tried) => fits(count, tried, most));
      fits(count, limit, most);
    };
    grow(MOST_CHARS[tier][0], share);
    return () => grow(MOST_CHARS[tier][1], room);
  });
  // A share keeps room for later tiers. What those have not taken is given out again.
  for (const growAgain of tiers) growAgain();
  return layOut(steps, limits);
}

/** The largest number in the range that passes, or its lowest if none does. */
export function largest(low: number, high: number, passes: (value: number) => boolean): number {
  if (passes(high)) return high;
  let [best, tooLarge] = [low, high];
  while (tooLarge - best > Math.max(1, best / 20)) {
    const middle = Math.floor((best + tooLarge) / 2);
    if (passes(middle)) best = middle;
    else tooLarge = middle;
  }
  return best;
}

function layOut(steps: readonly ShownStep[], limits: ReadonlyMap<number, number>): string[] {
  const lines: string[] = [];
  let next = 0;
  for (const at of [...[...limits.keys()].sort((a, b) => a - b), steps.length]) {
    if (at > next) lines.push(summarise(steps.slice(next, at).map(({ step }) => step)));
    const shown = steps[at];
    if (shown) lines.push(shown.within(limits.get(at) ?? LEAST_CHARS));
    next = at + 1;
  }
  return lines;
}

function summarise(steps: readonly Step[]): string {
  const counts = new Map<string, number>();
  for (const step of steps) {
    const name =
      step.type === "tool"
        ? `${step.name.slice(0, 60)}${step.failed ? " (failed)" : ""}`
        : "message";
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 5);
  return `(left out: ${commonest.map(([name, count]) => `${count} ${name}`).join(", ")})`;
}

export function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}
