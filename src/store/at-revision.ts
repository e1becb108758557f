import { readFilesAt } from "../git/read-objects.js";
import { commitNamed } from "../git/refs.js";
import type { Bullet } from "../playbook/bullet.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { playbookFromBytes } from "./playbook-file.js";
import { openStore, type StoreOptions } from "./store.js";

/** Empty for a commit from before the playbook was made. */
export async function playbookAt(options: StoreOptions, revision: string): Promise<ParsedPlaybook> {
  const { repo, path, warn } = await openStore(options);
  const [bytes] = await readFilesAt(repo, await commitNamed(repo, revision), [path]);
  if (!bytes) warn(`${revision} has no ${path}, so it counts as empty.`);
  return playbookFromBytes(bytes, path);
}

/** Gives each bullet's place in the order in which they last changed, votes aside. */
export async function changeOrder(
  options: StoreOptions,
  revision?: string,
): Promise<(bullet: Bullet) => number> {
  const store = await openStore(options);
  const { readHistory } = await import("./history.js");
  const { changes } = await readHistory(store, await commitNamed(store.repo, revision ?? "HEAD"));
  const ops = changes.flatMap((change) => change.ops);
  const last = new Map<string, { at: number; text?: string }>();
  for (const [at, op] of ops.entries())
    if (op.op === "add" || op.op === "update")
      last.set(op.id, { at, text: op.text ?? last.get(op.id)?.text });
  // An edit that is not committed is the latest of all.
  return ({ id, text }) => (last.get(id)?.text === text ? (last.get(id)?.at ?? 0) : ops.length);
}
