import { branchName, resolveCommit } from "../git/refs.js";
import { git, outputOf, runGitIn } from "../git/repository.js";
import type { Bullet } from "../playbook/bullet.js";
import { bulletTexts } from "../playbook/bullet-texts.js";
import { oneLine } from "../text/plain.js";
import { readHistory } from "./history.js";
import { readLocalBullets } from "./local-bullets.js";
import type { Store } from "./store.js";

/** Where history still has the text of a bullet that is recorded by its fingerprint. */
export interface Remains {
  id: string;
  /** The commits that wrote or quoted it, on this branch and on the review branches. */
  commits: string[];
  /** The branches and tags that hold one of them, a remote's as they were last fetched. */
  refs: string[];
  /** The files at HEAD that have the text too, if there are any. */
  files?: string[];
}

export async function findRemains(
  store: Store,
  ids: ReadonlySet<string>,
  { dryRun }: { dryRun?: boolean } = {},
): Promise<Remains[]> {
  if (ids.size === 0) return [];
  const quoting = new Map([...ids].map((id) => [id, new Set<string>()]));
  const texts: Pick<Bullet, "id" | "text">[] = [...readLocalBullets(store.repo).values()].filter(
    ({ id }) => ids.has(id),
  );
  const reviewed = await refsWith(store, ["refs/heads/ace/*/*", "refs/remotes/*/ace/*/*"]);
  for (const ref of ["HEAD", ...reviewed]) {
    const { changes } = await readHistory(store, await resolveCommit(store.repo, ref));
    for (const { commit, ops } of changes)
      for (const each of ops.flatMap(bulletTexts).filter(({ id }) => ids.has(id))) {
        quoting.get(each.id)?.add(commit);
        texts.push(each);
      }
  }
  // After a dry run, the files that ace would have changed still have the text.
  const filesOf = dryRun ? undefined : await filesWith(store, texts);
  const found: Remains[] = [];
  for (const [id, [...commits]] of quoting) {
    const holding = commits.map((commit) => `--contains=${commit}`);
    const refs =
      commits.length > 0
        ? await refsWith(store, [...holding, "refs/heads", "refs/remotes", "refs/tags"])
        : [];
    const files = filesOf?.get(id);
    found.push({ id, commits, refs: refs.map(branchName), ...(files && { files: [...files] }) });
  }
  return found;
}

export function describeRemains(remains: readonly Remains[]): string[] {
  const places = remains.map(({ id, commits, refs }) =>
    commits.length > 0
      ? `The text of ${id} is still in history, in ${commits.map((commit) => commit.slice(0, 7)).join(", ")}${refs.length > 0 ? `, on ${refs.join(", ")}` : ""}.`
      : `No commit on this branch has the text of ${id}.`,
  );
  for (const { id, files } of remains)
    if (files) places.push(`The text of ${id} is also at HEAD, in ${files.join(", ")}.`);
  if (remains.some(({ commits }) => commits.length > 0))
    places.push(
      "Only rewriting history takes it out. If it holds a credential, change that credential.",
    );
  return places.map(oneLine);
}

/** By id, the files at HEAD that spell out one of these texts, such as a rendered `AGENTS.md`. */
async function filesWith(
  { repo }: Store,
  texts: readonly Pick<Bullet, "id" | "text">[],
): Promise<Map<string, Set<string>>> {
  const found = new Map<string, Set<string>>();
  // Files indent a text's later lines in their own ways, so its longest line stands for it.
  const wanted = texts
    .map(({ id, text }) => ({ id, line: longestLine(text) }))
    .filter(({ line }) => line !== "");
  if (wanted.length === 0 || !(await resolveCommit(repo, "HEAD"))) return found;
  const args = [
    "grep",
    "--no-color",
    "--no-line-number",
    "--no-column",
    "-IFz",
    "-f",
    "-",
    "HEAD",
    "--",
  ];
  // Unlike an argument, the input is not shown to other processes.
  const input = wanted.map(({ line }) => `${line}\n`).join("");
  const result = await runGitIn(repo.root, args, { input });
  if (result.status === 1) return found;
  const matches = outputOf(args, result)
    .toString()
    .matchAll(/HEAD:([^\0]+)\0([^\n]*)\n/g);
  for (const [, path = "", matched = ""] of matches)
    for (const { id, line } of wanted)
      if (matched.includes(line)) found.set(id, (found.get(id) ?? new Set<string>()).add(path));
  return found;
}

function longestLine(text: string): string {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.reduce((longest, line) => (line.length > longest.length ? line : longest));
}

async function refsWith({ repo }: Store, filters: readonly string[]): Promise<string[]> {
  const listing = await git(repo, ["for-each-ref", "--format=%(refname)", ...filters]);
  return listing.split("\n").filter((ref) => ref && !ref.endsWith("/HEAD"));
}
