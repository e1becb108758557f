export const PAUSE = Symbol("pause");
/** How long each step that reads a pipe waits for more, before it goes on with what it has. */
export const PIPE_PAUSE_MS = 200;

/**
 * Passes items on, and gives `PAUSE` when the next one has not come by the time that `dueAt`
 * returns. That is asked before each wait, and null waits for as long as it takes.
 */
export async function* withPauses<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  dueAt: () => number | null,
): AsyncGenerator<Item | typeof PAUSE> {
  const iterator = (async function* () {
    yield* items;
  })();
  try {
    for (let next = iterator.next(); ; ) {
      const due = dueAt();
      const result = await (due === null ? next : orPause(next, due));
      if (result === PAUSE) yield PAUSE;
      else if (result.done) return;
      else {
        yield result.value;
        next = iterator.next();
      }
    }
  } finally {
    // It may be waiting for input that never comes.
    void Promise.allSettled([iterator.return()]);
  }
}

function orPause<Value>(awaited: Promise<Value>, due: number): Promise<Value | typeof PAUSE> {
  return new Promise((resolve, reject) => {
    // Timers run before input is read, so a busy process would otherwise see pauses that are none.
    const timer = setTimeout(
      () => setImmediate(resolve, PAUSE),
      Math.max(0, due - performance.now()),
    );
    void awaited.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * A group that is short, or empty, says that there is nothing more for now: the input has ended,
 * or has kept the items since the last such group waiting for `patienceMs`.
 */
export async function* inGroups<Item>(
  items: AsyncIterable<Item>,
  size: number,
  patienceMs?: number,
): AsyncGenerator<Item[]> {
  const group: Item[] = [];
  let due: number | null = null;
  for await (const item of withPauses(items, () => due)) {
    if (item === PAUSE) due = null;
    else if (patienceMs !== undefined) due ??= performance.now() + patienceMs;
    if (item === PAUSE || group.push(item) === size) yield group.splice(0);
  }
  yield group;
}

/** Null if there is no item. It waits for the first. */
export async function unlessEmpty<Item>(
  items: AsyncGenerator<Item>,
): Promise<AsyncGenerator<Item> | null> {
  const first = await items.next();
  if (first.done) return null;
  return (async function* () {
    yield first.value;
    yield* items;
  })();
}

export interface ReadAhead<Item> {
  /** How much of the room an item takes until its result has been used. Reading waits at 1. */
  shareOf(item: Item): number;
  /** How long a result may wait for later ones, to be given together with them. */
  gatherMs: number;
}

/**
 * Works on many items at once, and gives the results in the order of the input, in batches. It
 * goes on reading while a batch is being used.
 */
export async function* mapInOrder<Item, Result>(
  items: AsyncIterable<Item>,
  work: (item: Item) => Promise<Result>,
  { shareOf, gatherMs }: ReadAhead<Item>,
): AsyncGenerator<Result[]> {
  const slots: { share: number; results: Result[] }[] = [];
  const errors: unknown[] = [];
  let [load, hasEnded, isClosed] = [0, false, false];
  let [wakeReader, wakeUser] = [(): void => undefined, (): void => undefined];
  const watch = (task: Promise<unknown>): void =>
    void task.catch((error) => errors.push(error)).then(() => wakeUser());
  const read = async (): Promise<void> => {
    for await (const item of items) {
      if (isClosed) return;
      const slot = { share: shareOf(item), results: [] as Result[] };
      slots.push(slot);
      load += slot.share;
      watch(work(item).then((result) => slot.results.push(result)));
      if (load >= 1) wakeUser();
      while (load >= 1) await new Promise<void>((resolve) => (wakeReader = resolve));
    }
    hasEnded = true;
  };
  watch(read());
  try {
    for (let due = performance.now() + gatherMs; !hasEnded || slots.length > 0; ) {
      if (errors.length > 0) throw errors[0];
      const unready = slots.findIndex(({ results }) => results.length === 0);
      const count = unready < 0 ? slots.length : unready;
      if (count > 0 && (load >= 1 || (hasEnded && unready < 0) || performance.now() >= due)) {
        const batch = slots.splice(0, count);
        due = performance.now() + gatherMs;
        yield batch.flatMap(({ results }) => results);
        for (const { share } of batch) load -= share;
        wakeReader();
      } else {
        const change = new Promise<void>((resolve) => (wakeUser = resolve));
        await (count > 0 ? orPause(change, due) : change);
      }
    }
  } finally {
    isClosed = true;
  }
}
