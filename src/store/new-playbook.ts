import { existsSync } from "node:fs";
import { AceError } from "../errors.js";
import { git, type Repository } from "../git/repository.js";
import { append } from "../lists.js";
import { hint, hintOptions } from "../system/hint.js";
import { isMisspelling } from "../text/misspelling.js";
import { oneLine } from "../text/plain.js";
import type { Location } from "./location.js";
import { type FoundPlaybook, findPlaybooks, playbookPathsAt, playbooksIn } from "./playbooks.js";

/** As much of a store as this needs. */
interface Named extends Location {
  repo: Repository;
  warn(message: string): void;
  mayBeNew?: boolean;
}

const MOST_NAMES_SHOWN = 5;

/** A slip in `-p` would otherwise start a playbook that no agent reads. */
export async function refuseMisspelt(store: Named): Promise<void> {
  const { name, path, file, root, mayBeNew } = store;
  if (mayBeNew || name === "default" || existsSync(file)) return;
  const meant = (await otherPlaybooks(store)).filter((other) => isNear(store, other));
  if (meant.length === 0 || (await isKnown(store))) return;
  const choices = meant.map((each) => {
    const { playbook = each.name } = hintOptions({ ...each, file: `${root}/${each.path}` });
    return `-p ${playbook}`;
  });
  throw new AceError(
    "no-playbook",
    oneLine(
      `There is no playbook at ${path}. Did you mean ${choices.join(" or ")}? To make a new one, run ${hint("init", hintOptions(store))}.`,
    ),
    { meant: meant.map((each) => each.name) },
  );
}

type Names = Pick<Location, "name" | "path">;

/** `backend.md` is near `backend`, and so is `playbook/backend.md`. */
export function isNear(one: Names, other: Names): boolean {
  const stem = (text: string): string => text.replace(/\.md$/i, "");
  return (
    isMisspelling(stem(one.name), stem(other.name)) ||
    isMisspelling(stem(one.path), stem(other.path))
  );
}

/** A commit may be built several times before it lands. */
const told = new WeakSet<Named>();

/** Says so when a command that was not asked to make a playbook makes one beside others. */
export async function tellIfNew(store: Named): Promise<void> {
  if (store.mayBeNew || told.has(store) || existsSync(store.file)) return;
  told.add(store);
  const names = (await otherPlaybooks(store)).map(({ name }) => name);
  if (names.length === 0 || (await isKnown(store))) return;
  const more = names.length - MOST_NAMES_SHOWN;
  const shown = names.slice(0, MOST_NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "");
  store.warn(
    oneLine(
      `This makes a new playbook, ${store.path}. To write to one that the repository has (${shown}), name it with -p.`,
    ),
  );
}

/** Whether any branch has the playbook or had it, a review branch or the remote's included. */
export async function isKnown({ repo, path }: Pick<Named, "repo" | "path">): Promise<boolean> {
  return (await git(repo, ["rev-list", "--all", "--max-count=1", "--", path])) !== "";
}

/** Those in the work tree, and those that so far are only on a review branch. */
async function otherPlaybooks({ repo, path }: Named): Promise<FoundPlaybook[]> {
  const paths = (await findPlaybooks(repo)).map((each) => each.path);
  const patterns = ["refs/heads/ace/learn/", "refs/remotes/*/ace/learn/*"];
  const refs = await git(repo, ["for-each-ref", "--format=%(refname)", ...patterns]);
  for (const ref of refs.split("\n").filter(Boolean)) {
    const isExplained = paths.includes(`playbooks/${ref.split("/").at(-1)}.md`);
    if (!isExplained) append(paths, await playbookPathsAt(repo, ref));
  }
  return playbooksIn(repo.root, paths).filter((each) => each.path !== path);
}
