import { loadConfig } from "../config/load.js";
import type { Config } from "../config/schema.js";
import { AceError } from "../errors.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { type Location, locatePlaybook } from "../store/location.js";
import { describeProblems, playbookFromBytes, readPlaybookFile } from "../store/playbook-file.js";
import type { StoreOptions } from "../store/store.js";
import { type HintOptions, hint } from "../system/hint.js";

export interface LoadedPlaybook {
  location: Location;
  playbook: ParsedPlaybook;
  config: Config;
}

/**
 * The playbook at a revision or else as the work tree has it, uncommitted edits included, which
 * needs no repository.
 */
export async function readPlaybook(
  options: StoreOptions,
  revision?: string,
): Promise<LoadedPlaybook> {
  const { cwd, playbook: name, warn } = options;
  const location = locatePlaybook(cwd, name);
  const playbook = revision
    ? await (await import("../store/at-revision.js")).playbookAt(options, revision)
    : (readPlaybookFile(location.file, location.path) ?? (await readCommitted(location)));
  if (!playbook) {
    // This refuses a misspelt name, and suggests the near one.
    if (location.inRepository) await (await import("../store/store.js")).openStore(options);
    const init = hint("init", { playbook: name });
    const remedy = location.inRepository
      ? `Run ${init} to make it`
      : `This is no Git repository. Run ${init} to make both`;
    throw new AceError(
      "no-playbook",
      `There is no playbook at ${location.path}. ${remedy}, or name another with -p.`,
    );
  }
  for (const problem of describeProblems(playbook, location.path)) warn(problem);
  return { location, playbook, config: await loadConfig(location.root) };
}

/** A sparse checkout may leave the file out. */
async function readCommitted({
  root,
  path,
  inRepository,
}: Location): Promise<ParsedPlaybook | null> {
  if (!inRepository) return null;
  const { runGitIn } = await import("../git/repository.js");
  const listed = await runGitIn(root, ["ls-files", "-t", "--", path]);
  if (!listed.stdout.toString().startsWith("S ")) return null;
  return playbookFromBytes((await runGitIn(root, ["cat-file", "blob", `:0:${path}`])).stdout, path);
}

export function unknownBullet(id: string, path: string, asked?: HintOptions): AceError {
  return new AceError(
    "not-found",
    `There is no bullet ${id} in ${path}. ${hint("list", asked)} shows the ids.`,
    { id },
  );
}
