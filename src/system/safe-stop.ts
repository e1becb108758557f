import { setImmediate } from "node:timers/promises";

const TURN_MS = 50;
const underWay = new Set<Promise<unknown>>();
let stopping = false;

/** For a short write that must not be left half done. `stopWriting` waits for it. */
export async function unbroken<Result>(job: () => Promise<Result>): Promise<Result> {
  const running = Promise.resolve().then(job);
  underWay.add(running);
  try {
    return await running;
  } finally {
    underWay.delete(running);
  }
}

export function isWriting(): boolean {
  return underWay.size > 0;
}

/** A write that is only waiting for its turn should give up. */
export function isStopping(): boolean {
  return stopping;
}

/** Resolves once the process can exit, and leave no lock behind. */
export async function stopWriting(): Promise<void> {
  stopping = true;
  while (isWriting()) await Promise.allSettled(underWay);
}

/** A signal is only noticed between turns of the event loop, so a long loop must not keep one. */
export async function forEachInTurns<Item>(
  items: readonly Item[],
  visit: (item: Item, at: number) => void,
): Promise<void> {
  let began = performance.now();
  for (const [at, item] of items.entries()) {
    visit(item, at);
    if (performance.now() - began < TURN_MS) continue;
    await setImmediate();
    began = performance.now();
  }
}
