import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { havePaths, type PathChange, readFileChanges } from "../git/file-changes.js";
import { indexBy } from "../lists.js";
import type { Mention } from "./mentions.js";
import type { DatedMention, Gone, Period } from "./period.js";

const MANIFEST =
  /\/(?:package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|composer\.json|Gemfile|mix\.exs|pubspec\.yaml|[^/]+\.csproj)$/;
const PACKAGE_FOLDER = /^(?:packages|apps|services|crates|libs|modules)\/[^/]+$/;

/** The paths that were in the repository when they were mentioned, and are gone. */
export async function gonePaths(
  { repo, files, range }: Period,
  mentions: readonly DatedMention[],
): Promise<Map<Mention, Gone>> {
  const now = new PathSet(files);
  const packages = new Set(
    files.filter((file) => MANIFEST.test(file)).map((file) => posix.dirname(file)),
  );
  const isPackage = (folder: string): boolean =>
    packages.has(folder) || PACKAGE_FOLDER.test(folder);
  const isThere = ({ name, isBare }: Mention): boolean =>
    now
      .endingIn(name)
      .some((path) => isBare || path === name || isPackage(path.slice(0, -name.length - 1)));
  const missing = mentions.filter(({ mention }) => !isThere(mention));
  if (missing.length === 0) return new Map();

  const deletions = await readFileChanges(repo, range, "deletions");
  const deleted = new PathSet(deletions.map(({ path }) => path));
  const suspects = missing.flatMap(({ mention, written }) => {
    const { name } = mention;
    // While some folder has the name, it is stale only as a path from the root.
    const paths = deleted.endingIn(name).filter((path) => path === name || !now.endingIn(name)[0]);
    // A file that Git has stopped tracking, such as `.env`, may still be in use.
    if (paths.some((path) => existsSync(join(repo.root, path)))) return [];
    return paths
      .filter((path) => !path.includes("\n"))
      .map((path) => ({ mention, commit: written, path }));
  });
  const then = await havePaths(repo, suspects);
  const gone = suspects.filter((_, at) => then[at]);
  if (gone.length === 0) return new Map();

  const moves = new Moves(await readFileChanges(repo, range, "renames"), now);
  const found = new Map<Mention, Gone>();
  const fromRoot = new Set(
    gone.flatMap(({ mention, path }) => (path === mention.name ? mention : [])),
  );
  for (const { mention, path } of gone) {
    if (fromRoot.has(mention) && path !== mention.name) continue;
    const place = moves.placeOf(path);
    const renamedTo = place && asMentioned(mention, path, place);
    const earlier = found.get(mention);
    // A name that fitted several paths has a new one only if they all agree.
    const agrees = !earlier || earlier.renamedTo === renamedTo;
    const kind = deleted.isFile(path) ? "file" : "folder";
    found.set(mention, { kind, renamedTo: agrees ? renamedTo : null });
  }
  return found;
}

/** A name that was written from inside a folder stays so, if the file is still in that folder. */
function asMentioned({ name }: Mention, path: string, place: string): string {
  const folder = path.slice(0, -name.length);
  return place.startsWith(folder) ? place.slice(folder.length) : place;
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Some files, and the folders that they are in. */
class PathSet {
  private readonly files: Set<string>;
  private readonly all: Set<string>;
  private readonly byLastPart: Map<string, string[]>;

  constructor(files: readonly string[]) {
    this.files = new Set(files);
    this.all = new Set([...files, ...files.flatMap(foldersOf)]);
    this.byLastPart = indexBy([...this.all], (path) => [posix.basename(path)]);
  }

  has(path: string): boolean {
    return this.all.has(path);
  }

  isFile(path: string): boolean {
    return this.files.has(path);
  }

  endingIn(name: string): string[] {
    const paths = this.byLastPart.get(posix.basename(name)) ?? [];
    return paths.filter((path) => path === name || path.endsWith(`/${name}`));
  }
}

/** Follows a file or a folder through its renames. */
class Moves {
  private readonly changes: Map<string, PathChange[]>;

  constructor(
    changes: readonly PathChange[],
    private readonly now: PathSet,
  ) {
    this.changes = indexBy(changes, ({ path }) => [path, ...foldersOf(path)]);
  }

  /** Where it is now. Null if it was deleted, or scattered. */
  placeOf(path: string): string | null {
    const seen = new Set<string>();
    for (let at: string | undefined = path; at && !seen.has(at); at = this.next(at)) {
      if (this.now.has(at)) return at;
      seen.add(at);
    }
    return null;
  }

  private next(path: string): string | undefined {
    const changes = this.changes.get(path) ?? [];
    const last = changes.at(-1);
    if (!last || last.path === path) return last?.to;
    // Git knows only of files. A folder went where most of those that it had at the end did.
    const leaving = changes.filter(({ to, commit }) =>
      to ? !to.startsWith(`${path}/`) : commit === last.commit,
    );
    const byFolder = indexBy(leaving, ({ path: from, to }) => {
      const inside = from.slice(path.length);
      return to?.endsWith(inside) ? [to.slice(0, -inside.length)] : [];
    });
    return [...byFolder].find(([, moved]) => moved.length * 2 > leaving.length)?.[0];
  }
}
