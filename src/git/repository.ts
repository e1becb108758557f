import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { AceError } from "../errors.js";
import { realPath } from "../system/files.js";
import {
  findProgram,
  type ProgramOptions,
  type ProgramResult,
  runProgram,
  type Watcher,
} from "../system/run-program.js";
import { oneLine } from "../text/plain.js";

export interface Repository {
  root: string;
  /** This work tree's own Git directory, with its HEAD and index. */
  gitDir: string;
  /** The directory that all work trees share, with the objects and refs. */
  commonDir: string;
  objectFormat: string;
}

export type GitOptions = Pick<ProgramOptions, "input" | "env"> & Watcher;

// Git sets these for hooks. They describe the command that is running, not the one that ace runs.
const INHERITED = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];

export async function runGitIn(
  cwd: string,
  args: readonly string[],
  { env, ...options }: GitOptions = {},
): Promise<ProgramResult> {
  const inherited = Object.entries(process.env).filter(([name]) => !INHERITED.includes(name));
  const fixed = { LC_ALL: "C", GIT_LITERAL_PATHSPECS: "1", GIT_OPTIONAL_LOCKS: "0" };
  const program = findProgram("git");
  if (!program)
    throw new AceError("git-failed", "ace needs the git program. Install it, and put it on PATH.");
  return runProgram(program, args, {
    ...options,
    cwd,
    env: { ...Object.fromEntries(inherited), ...fixed, ...env },
  });
}

export function gitFailure(args: readonly string[], { stderr, status }: ProgramResult): AceError {
  const command = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  const said = oneLine(stderr) || `exit status ${status}`;
  return new AceError("git-failed", `git ${command} failed: ${said}`, { status });
}

export function outputOf(args: readonly string[], result: ProgramResult): Buffer {
  if (result.status !== 0) throw gitFailure(args, result);
  return result.stdout;
}

export async function gitBytes(
  repo: Pick<Repository, "root">,
  args: readonly string[],
  options?: GitOptions,
): Promise<Buffer> {
  return outputOf(args, await runGitIn(repo.root, args, options));
}

export async function git(...args: Parameters<typeof gitBytes>): Promise<string> {
  return (await gitBytes(...args)).toString().trimEnd();
}

/** For the commands whose exit status 1 means "no" or "none", which gives null. */
export async function askGit(repo: Repository, args: readonly string[]): Promise<string | null> {
  const result = await runGitIn(repo.root, args);
  return result.status === 1 ? null : outputOf(args, result).toString().trimEnd();
}

export async function findRepository(folder: string): Promise<Repository | null> {
  const facts = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"];
  const args = ["rev-parse", ...facts];
  const result = await runGitIn(folder, args);
  if (/not a git repository/i.test(result.stderr)) return null;
  if (/must be run in a work tree/.test(result.stderr)) {
    throw new AceError("no-repository", `${folder} is not in a work tree. Run ace in a checkout.`);
  }
  const [root = "", gitDir = "", commonDir = "", objectFormat = ""] = outputOf(args, result)
    .toString()
    .split("\n");
  const absolute = (path: string): string => realPath(resolve(folder, path));
  return {
    root: absolute(root),
    gitDir: absolute(gitDir),
    commonDir: absolute(commonDir),
    objectFormat,
  };
}

export async function createRepository(folder: string): Promise<void> {
  await git({ root: folder }, ["init", "--quiet"]);
}

const OPERATIONS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["REVERT_HEAD", "revert"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["sequencer", "cherry-pick or revert"],
  ["BISECT_LOG", "bisect"],
] as const;

/** A commit made in the middle of one of these would be lost, or swept into it. */
export function refuseIfBusy(repo: Repository): void {
  const operation = OPERATIONS.find(([file]) => existsSync(join(repo.gitDir, file)))?.[1];
  if (operation) {
    throw new AceError(
      "repository-busy",
      `A ${operation} is in progress. Finish or abort it first.`,
    );
  }
}

/** In the folder for what is local to this clone: caches, the lock, the journal, the queue. */
export function localPath(repo: Pick<Repository, "commonDir">, ...parts: string[]): string {
  return join(repo.commonDir, "ace", ...parts);
}

export function isShallow(repo: Repository): boolean {
  return existsSync(join(repo.commonDir, "shallow"));
}

/** What .gitattributes gives a path, which is `unspecified` if it says nothing. */
export async function readAttribute(repo: Repository, name: string, path: string): Promise<string> {
  return (await git(repo, ["check-attr", "-z", name, "--", path])).split("\0")[2] ?? "";
}

/** The rule that makes Git ignore a path, as `file:line`. Null if none does, or it is tracked. */
export async function ignoringRule(repo: Repository, path: string): Promise<string | null> {
  const args = ["check-ignore", "--verbose", "-z", "--stdin"];
  // This command takes no pathspec magic, not even `literal`.
  const options = { input: `./${path}\0`, env: { GIT_LITERAL_PATHSPECS: "0" } };
  const result = await runGitIn(repo.root, args, options);
  if (result.status === 1) return null;
  const [file, line, pattern] = outputOf(args, result).toString().split("\0");
  return pattern?.startsWith("!") ? null : `${file}:${line}`;
}

export function readSetting(repo: Repository, name: string, type?: "bool"): Promise<string | null> {
  return askGit(repo, ["config", ...(type ? [`--type=${type}`] : []), "--get", name]);
}
