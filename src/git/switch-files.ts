import { lstatSync, readFileSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../files.js";
import type { Watcher } from "../subprocess.js";
import { refreshIndex } from "./index-file.js";
import { changesBetween, type TreeChange } from "./read-objects.js";
import { git, gitBytes, type Repository } from "./repository.js";

/** Two trees of a work tree, and a copy of its index, which git changes in place of the real one. */
export interface Switch extends Watcher {
  repo: Repository;
  index: string;
  from: string;
  to: string;
}

const REACH = { nothing: ["-u", "-n"], index: ["-i"], files: ["-u"] };

/** As `git checkout` does, it keeps local changes, and refuses if one is in the way. */
export async function switchFiles(job: Switch, writing: keyof typeof REACH): Promise<void> {
  await gitOn(job, [
    "read-tree",
    "-m",
    ...REACH[writing],
    "--no-recurse-submodules",
    job.from,
    job.to,
  ]);
}

/**
 * What is left to do of a switch that was cut short. If it were just run again, git would take the
 * files that it had written for local changes. A file that has been edited since stays as it is.
 */
export async function remainderOf(whole: Switch): Promise<Switch> {
  const { repo, index, from, to } = whole;
  const before = await unlikeIndex(whole);
  const touched = (await changesBetween(repo, from, to)).filter(({ path, oldMode }) =>
    oldMode === null ? statOf(repo, path)?.isDirectory() === false : before.has(path),
  );
  await enter(whole, touched);
  const after = await unlikeIndex(whole);
  const unfinished: string[] = [];
  for (const change of touched)
    if (after.has(change.path) && (await isCutShort(repo, change))) unfinished.push(change.path);
  await gitOn(whole, ["checkout-index", "--force", "--index", "-z", "--stdin"], unfinished);
  const halfWay = { ...whole, index: `${index}.half` };
  rmSync(`${halfWay.index}.lock`, { force: true });
  await gitOn(halfWay, ["read-tree", "--no-recurse-submodules", from]);
  await enter(halfWay, touched);
  return { ...whole, from: await gitOn(halfWay, ["write-tree", "--missing-ok"]) };
}

function gitOn(
  { repo, index, onStart }: Switch,
  args: string[],
  lines: string[] = [],
): Promise<string> {
  const input = lines.map((line) => `${line}\0`).join("");
  return git(repo, args, { env: { GIT_INDEX_FILE: index }, input, onStart });
}

async function enter(where: Switch, changes: readonly TreeChange[]): Promise<void> {
  const entries = changes.map(({ mode, oid, path }) => `${mode ?? 0} ${oid}\t${path}`);
  await gitOn(where, ["update-index", "-z", "--index-info"], entries);
}

async function unlikeIndex(where: Switch): Promise<Set<string>> {
  await refreshIndex(where.repo, where.index);
  const listing = await gitOn(where, ["diff-files", "--name-only", "-z", "--ignore-submodules"]);
  return new Set(listing.split("\0"));
}

/** Git deletes a file, and then writes the new one from its start. */
async function isCutShort(repo: Repository, { path, oid }: TreeChange): Promise<boolean> {
  const found = statOf(repo, path);
  if (!found?.isFile()) return found === null;
  const written = readFileSync(join(repo.root, path));
  const whole = await gitBytes(repo, ["cat-file", "--filters", `--path=${path}`, oid]);
  return whole.subarray(0, written.length).equals(written);
}

function statOf(repo: Repository, path: string): Stats | null {
  return unlessMissing(() => lstatSync(join(repo.root, path)));
}
