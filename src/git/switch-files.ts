import { lstatSync, readFileSync, rmSync, type Stats } from "node:fs";
import { isSystemError } from "../errors.js";
import { LIMITS } from "../limits.js";
import type { Watcher } from "../system/run-program.js";
import { refreshIndex, runOnCopy } from "./index-file.js";
import { changesBetween, type TreeChange, type TreeEntry } from "./read-objects.js";
import { gitBytes, outputOf, type Repository } from "./repository.js";

/** Two trees of a work tree, and a copy of its index, which git changes in place of the real one. */
export interface Switch extends Watcher {
  repo: Repository;
  index: string;
  from: string;
  to: string;
}

export interface Remainder extends Switch {
  /** Files that were missing or cut short, and have been written again. */
  rewritten: string[];
  /** Files that are as in neither tree, and have been left so. */
  edited: string[];
}

const REACH = { nothing: ["-u", "-n"], index: ["-i"], files: ["-u"] };

/** As `git checkout` does, it keeps local changes, and refuses if one is in the way. */
export async function switchFiles(job: Switch, writing: keyof typeof REACH): Promise<void> {
  const args = ["read-tree", "-m", ...REACH[writing], "--no-recurse-submodules"];
  await run(job, [...args, job.from, job.to]);
}

export async function treeOfIndex(job: Switch): Promise<string> {
  return (await run(job, ["write-tree", "--missing-ok"])).trim();
}

/**
 * What is left to do of a switch that was cut short. If it were just run again, git would take the
 * files that it had written for local changes.
 */
export async function remainderOf(job: Switch): Promise<Remainder> {
  const changes = await changesBetween(job.repo, job.from, job.to);
  // The user may have tidied up by hand. What they have staged since is theirs.
  const staged = await listed(job, ["diff-index", "--cached", "--no-renames", job.from]);
  const open = changes.filter(({ bytes }) => !staged.has(bytes));
  const touched = await touchedAmong(job, open);
  await enter(job, touched, "after");
  const unlike = await unlikeIndex(job);
  const rewritten: TreeChange[] = [];
  const edited: TreeChange[] = [];
  for (const change of touched.filter(({ bytes }) => unlike.has(bytes)))
    ((await isCutShort(job.repo, change)) ? rewritten : edited).push(change);
  for (const { bytes } of rewritten) rmSync(fileOf(job.repo, bytes), { force: true });
  const checkOut = ["checkout-index", "--index", "-z", "--stdin"];
  await run(
    job,
    checkOut,
    rewritten.map(({ bytes }) => bytes),
  );

  const halfWay = { ...job, index: `${job.index}.half` };
  rmSync(`${halfWay.index}.lock`, { force: true });
  await run(halfWay, ["read-tree", "--no-recurse-submodules", job.from]);
  await enter(halfWay, [...changes.filter(({ bytes }) => staged.has(bytes)), ...touched], "after");
  const names = (some: TreeChange[]): string[] => some.map(({ path }) => path);
  const from = await treeOfIndex(halfWay);
  return { ...job, from, rewritten: names(rewritten), edited: names(edited) };
}

/** The files that are no longer as the first tree has them. */
async function touchedAmong(job: Switch, changes: readonly TreeChange[]): Promise<TreeChange[]> {
  const isFile = ({ bytes }: TreeChange): boolean =>
    statOf(job.repo, bytes)?.isDirectory() === false;
  // This clears skip-worktree and assume-unchanged, which would hide a file that git had written.
  await enter(
    job,
    changes.filter((change) => change.before && isFile(change)),
    "before",
  );
  const unlike = await unlikeIndex(job);
  return changes.filter((change) =>
    change.before
      ? unlike.has(change.bytes) || (!change.after && !statOf(job.repo, change.bytes))
      : isFile(change),
  );
}

/** Git deletes a file, and then writes the new one from its start. */
async function isCutShort(repo: Repository, { path, bytes, after }: TreeChange): Promise<boolean> {
  const found = statOf(repo, bytes);
  if (!found) {
    const folders = [...bytes.matchAll(/\//g)].map(({ index }) => bytes.slice(0, index));
    return folders.every((folder) => statOf(repo, folder)?.isDirectory() ?? true);
  }
  if (!after || !found.isFile() || found.size > LIMITS.documentSize) return false;
  const written = readFileSync(fileOf(repo, bytes));
  const whole = await gitBytes(repo, ["cat-file", "--filters", `--path=${path}`, after.oid]);
  return whole.subarray(0, written.length).equals(written);
}

/** Paths go in and come out as `TreeChange.bytes` has them. */
async function run(
  { repo, index, onStart }: Switch,
  args: string[],
  lines: string[] = [],
): Promise<string> {
  const input = Buffer.from(lines.map((line) => `${line}\0`).join(""), "latin1");
  return outputOf(args, await runOnCopy(repo, index, args, { input, onStart })).toString("latin1");
}

async function enter(
  job: Switch,
  changes: readonly TreeChange[],
  side: "before" | "after",
): Promise<void> {
  const entries = changes.map((change) => {
    // A mode of 0 takes the entry out.
    const { mode, oid }: TreeEntry = change[side] ?? { mode: "0", oid: job.from };
    return `${mode} ${oid}\t${change.bytes}`;
  });
  await run(job, ["update-index", "-z", "--index-info"], entries);
}

async function listed(job: Switch, diff: string[]): Promise<Set<string>> {
  return new Set((await run(job, [...diff, "--name-only", "-z"])).split("\0"));
}

async function unlikeIndex(job: Switch): Promise<Set<string>> {
  await refreshIndex(job.repo, job.index);
  return listed(job, ["diff-files", "--ignore-submodules"]);
}

function fileOf({ root }: Repository, bytes: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(bytes, "latin1")]);
}

function statOf(repo: Repository, bytes: string): Stats | null {
  try {
    return lstatSync(fileOf(repo, bytes));
  } catch (error) {
    if (isSystemError(error, "ENOENT", "ENOTDIR", "ENAMETOOLONG", "ELOOP")) return null;
    throw error;
  }
}
