import { isAceError } from "../errors.js";
import { areOverSize, readObjects } from "../git/read-objects.js";
import { chunks } from "../lists.js";
import type { Bullet } from "../playbook/bullet.js";
import { playbookFromBytes } from "./playbook-file.js";
import type { Store } from "./store.js";

/** A blob's id, or `commit:path`. Null where there was no file. */
export type VersionName = string | null;

const ITEMS_AT_ONCE = 20;

/**
 * Gives each item with the bullets of the versions that it names, a few at a time to bound the
 * memory. An item with a version that cannot be read is left out: it must not block today's.
 */
export async function* withVersions<Item>(
  { repo, path }: Store,
  items: readonly Item[],
  namesOf: (item: Item) => VersionName[],
): AsyncGenerator<[Item, ...(readonly Bullet[])[]]> {
  for (const some of chunks(items, ITEMS_AT_ONCE)) {
    const all = [...new Set(some.flatMap(namesOf))].filter((name) => name !== null);
    const huge = all.length > 0 ? await areOverSize(repo, all) : [];
    const names = all.filter((_, at) => !huge[at]);
    const blobs = await readObjects(repo, names);
    const read = new Map(names.map((name, at) => [name, bulletsIn(blobs[at]?.content, path)]));
    for (const item of some) {
      const versions = namesOf(item).map((name) => (name === null ? [] : read.get(name)));
      if (versions.every((version) => version !== undefined)) yield [item, ...versions];
    }
  }
}

function bulletsIn(bytes: Buffer | undefined, path: string): readonly Bullet[] | undefined {
  try {
    return playbookFromBytes(bytes, path).bullets;
  } catch (error) {
    if (isAceError(error, "bad-input")) return undefined;
    throw error;
  }
}
