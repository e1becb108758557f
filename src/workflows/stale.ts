import { join } from "node:path";
import { listFiles } from "../git/file-changes.js";
import { resolveCommit } from "../git/refs.js";
import { type Bullet, hasFlag } from "../playbook/bullet.js";
import { byId } from "../playbook/ops.js";
import { type Mention, mentionsIn, withNewNames } from "../stale/mentions.js";
import { gonePaths } from "../stale/paths.js";
import type { Gone } from "../stale/period.js";
import { goneScripts } from "../stale/scripts.js";
import type { Change } from "../store/change.js";
import { type History, readHistory } from "../store/history.js";
import type { Store } from "../store/store.js";
import { readIfPresent } from "../system/files.js";

/** One name in one bullet, which may have several. */
export interface StaleBullet extends Gone {
  id: string;
  name: string;
}

export interface Staleness {
  bullet: Bullet;
  names: StaleBullet[];
  /** The bullet's text with the new names. Null if something that it names has none. */
  mended: string | null;
}

/**
 * The files, folders and scripts that bullets name, which were in the repository when the bullet
 * was written and are gone at HEAD.
 */
export async function staleBullets(
  store: Store,
  bullets: readonly Bullet[],
): Promise<StaleBullet[]> {
  const history = await readHistory(store, await resolveCommit(store.repo, "HEAD"));
  return (await findStale(store, bullets, history)).flatMap(({ names }) => names);
}

/** It runs git at most nine times, however many bullets there are. */
export async function findStale(
  { repo }: Store,
  bullets: readonly Bullet[],
  { tip, changes }: Pick<History, "tip"> & { changes: readonly Change[] },
): Promise<Staleness[]> {
  const writings = new Map<string, { commit: string; text?: string }>();
  for (const { commit, ops } of changes)
    for (const op of ops) if ("text" in op) writings.set(op.id, { commit, text: op.text });
  // The first commit of a shallow clone seems to write every bullet that is older.
  const cutOff = readIfPresent(join(repo.commonDir, "shallow"))?.toString() ?? "";
  const dated = [...byId(bullets).values()].flatMap((bullet) => {
    const { commit: written, text } = writings.get(bullet.id) ?? {};
    if (!written || text !== bullet.text || cutOff.includes(written)) return [];
    return hasFlag(bullet, "deprecated") ? [] : { bullet, written, mentions: mentionsIn(bullet) };
  });
  const all = dated.flatMap(({ written, mentions }) =>
    mentions.map((mention) => ({ mention, written })),
  );
  const first = changes[0]?.commit;
  if (!tip || !first || all.length === 0) return [];

  const period = { repo, tip, files: await listFiles(repo, tip), range: [tip, `^${first}`] };
  const ofKind = (kind: Mention["kind"]): typeof all =>
    all.filter(({ mention }) => mention.kind === kind);
  const gone = new Map([
    ...(await gonePaths(period, ofKind("path"))),
    ...(await goneScripts(period, ofKind("script"))),
  ]);
  return dated.flatMap(({ bullet, mentions }) => {
    const names = new Map<string, StaleBullet>();
    const renames = new Map<Mention, string>();
    for (const mention of mentions) {
      const found = gone.get(mention);
      const { name, kind } = mention;
      if (found) names.set(`${kind} ${name}`, { id: bullet.id, name, ...found });
      if (found?.renamedTo) renames.set(mention, found.renamedTo);
    }
    if (names.size === 0) return [];
    const isMendable = [...names.values()].every(({ renamedTo }) => renamedTo);
    const mended = isMendable ? withNewNames(bullet.text, renames) : null;
    return { bullet, names: [...names.values()], mended };
  });
}

export function describeStale({ kind, name, renamedTo }: StaleBullet): string {
  return `the ${kind} \`${name}\`, which ${renamedTo ? `is now \`${renamedTo}\`` : "is gone"}`;
}

export function whyStale(names: readonly StaleBullet[]): string {
  return `it names ${names.map(describeStale).join(", and ")}`;
}
