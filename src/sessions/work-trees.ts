import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isSystemError, orError } from "../errors.js";
import { findRepository, git, ignoringRule, type Repository } from "../git/repository.js";
import { realPath } from "../system/files.js";

/** Tells the folders of one repository from all others. */
export class WorkTrees {
  /** The paths that an agent may have known the work trees by. */
  readonly paths: readonly string[];
  private readonly answers = new Map<string, Promise<boolean>>();

  private constructor(
    private readonly trees: ReadonlyMap<string, Repository | null>,
    links: readonly string[],
  ) {
    this.paths = [...new Set([...trees.keys(), ...links])];
  }

  /** `shellFolder` is where the shell says that it is, which may be by way of a link. */
  static async of(repo: Repository, shellFolder?: string): Promise<WorkTrees> {
    const trees = new Map<string, Repository | null>([[repo.root, repo]]);
    const listed = await git(repo, ["worktree", "list", "--porcelain"]);
    for (const [, folder = ""] of listed.matchAll(/^worktree (.+)$/gm)) {
      // Git goes on listing a work tree that was deleted, even if another project has its place.
      const other = existsSync(folder) ? await orError(() => findRepository(folder)) : undefined;
      if (other === undefined) trees.set(realPath(resolve(folder)), null);
      else if (!(other instanceof Error) && other?.commonDir === repo.commonDir)
        trees.set(other.root, other);
    }
    const link = shellFolder && resolve(shellFolder, relative(realPath(shellFolder), repo.root));
    return new WorkTrees(trees, link && realPath(link) === repo.root ? [link] : []);
  }

  /** Whether this is a work tree, or a folder in one that no other repository has. */
  hold(folder: string): Promise<boolean> {
    const answer = this.answers.get(folder) ?? this.look(folder);
    this.answers.set(folder, answer);
    return answer;
  }

  private async look(folder: string): Promise<boolean> {
    if (!isAbsolute(folder) || folder.includes("\0")) return false;
    const real = await orError(() => realPath(resolve(folder)));
    // A folder that cannot be reached from here, such as another user's, is not one of these.
    if (isSystemError(real)) return false;
    if (real instanceof Error) throw real;
    let top = real;
    for (; !this.trees.has(top); top = dirname(top))
      if (top === dirname(top) || existsSync(join(top, ".git"))) return false;
    const tree = this.trees.get(top);
    const inside = relative(top, real).split(sep);
    // Agents make work trees inside the project, and remove them when they are done.
    if (!tree || existsSync(real) || inside.some((name) => /^\.?worktrees$/.test(name)))
      return true;
    // A folder that is gone, in a place that Git ignores, may have been a clone of something else.
    return (await ignoringRule(tree, `${inside.join("/")}/`)) === null;
  }
}
