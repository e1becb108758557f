import { posix } from "node:path";
import { withoutHomes } from "../../text/home-directories.js";

/** Stands for any part of the repository that is in no package. */
export const ROOT = ".";

/** A monorepo's packages, and which of them a path in a log lies in. */
export class Packages {
  private readonly folders: ReadonlySet<string>;
  private readonly root: string;
  private names: ReadonlyMap<string, string> | undefined;

  /** `folders` are from `root`. `readNames` gives them by the names in their manifests. */
  constructor(
    root: string,
    folders: Iterable<string>,
    private readonly readNames: () => ReadonlyMap<string, string> = () => new Map(),
  ) {
    this.root = resolved("/", root);
    this.folders = new Set(folders);
  }

  has(folder: string): boolean {
    return this.folders.has(folder);
  }

  named(name: string): string | undefined {
    this.names ??= this.readNames();
    return this.names.get(name);
  }

  /** The innermost package that holds a path from the root. */
  holding(path: string): string | undefined {
    const names = path.split("/");
    while (names.length > 0 && !this.folders.has(names.join("/"))) names.pop();
    return names.join("/") || undefined;
  }

  /** The top of the checkout that a run started in. If nothing says otherwise, that is its folder. */
  checkoutOf(start: string): string {
    const rest = below(this.root, start);
    if (rest !== undefined && !IN_WORK_TREE.test(rest)) return this.root;
    return this.checkoutAbove(start) ?? start;
  }

  /** The package or `ROOT`. Undefined for a path outside the repository. */
  at(path: string, checkout: string): string | undefined {
    const rest = below(checkout, path);
    if (rest !== undefined && !IN_WORK_TREE.test(rest)) return this.holding(rest) ?? ROOT;
    const inOther = below(this.checkoutAbove(path) ?? this.root, path);
    return inOther === undefined ? rest && ROOT : (this.holding(inOther) ?? ROOT);
  }

  /**
   * Knows another checkout by a package in it. One name alone, such as `app`, may as well be the
   * checkout's own, so it counts only under a folder that is named as this repository is.
   */
  private checkoutAbove(path: string): string | undefined {
    const names = path.split("/");
    const own = posix.basename(this.root);
    for (let at = 1; at < names.length; at++) {
      const found = this.holding(names.slice(at).join("/"));
      if (found?.includes("/") || (found && found !== own && names[at - 1] === own))
        return names.slice(0, at).join("/");
    }
    return undefined;
  }
}

// Agents keep work trees inside the main one, as in .claude/worktrees/.
const IN_WORK_TREE = /(?:^|\/)\.?worktrees?\//;
const LONGEST_PATH = 1000;

/** An absolute path, in one form for every system, and the same before and after redaction. */
export function resolved(folder: string, given: string): string {
  const path = withoutHomes(given.slice(0, LONGEST_PATH)).replaceAll("\\", "/");
  const whole = /^(?:[/~]|[a-z]:\/)/i.test(path) ? path : `${folder}/${path}`;
  return posix.normalize(whole).replace(/\/$/, "");
}

function below(folder: string, path: string): string | undefined {
  return `${path}/`.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}
