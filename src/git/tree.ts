import { posix } from "node:path";
import { AceError } from "../errors.js";
import { readObjects } from "./read-objects.js";
import type { Repository } from "./repository.js";
import type { WriteObject } from "./write-objects.js";

interface RawEntry {
  mode: string;
  name: Buffer;
  oid: Buffer;
}

const FOLDER = "40000";
const FILE = "100644";
const ROOT = ".";

/** Changes a few files in a commit's tree. Every other entry keeps its exact bytes. */
export class TreeEditor {
  private constructor(private readonly folders: Map<string, RawEntry[]>) {}

  static async open(
    repo: Repository,
    commit: string | null,
    paths: readonly string[],
  ): Promise<TreeEditor> {
    const names = [...new Set(paths.flatMap(foldersAbove))];
    const specs = names.map((name) => `${commit}:${name === ROOT ? "" : name}`);
    const trees = commit ? await readObjects(repo, specs) : [];
    const oidBytes = repo.objectFormat === "sha1" ? 20 : 32;
    const folders = names.map((name, at): [string, RawEntry[]] => {
      const tree = trees[at];
      return [name, tree?.type === "tree" ? parseTree(tree.content, oidBytes) : []];
    });
    return new TreeEditor(new Map(folders));
  }

  /** Returns the root tree with this file in it. */
  async write(path: string, blob: string, writeObject: WriteObject): Promise<string> {
    let oid = blob;
    for (let child = path; child !== ROOT; child = posix.dirname(child)) {
      const entries = this.folders.get(posix.dirname(child)) ?? [];
      place(entries, child, { mode: child === path ? FILE : FOLDER, oid });
      const raw = entries.flatMap((entry) => [
        Buffer.from(`${entry.mode} `),
        entry.name,
        NUL,
        entry.oid,
      ]);
      oid = await writeObject("tree", Buffer.concat(raw));
    }
    return oid;
  }
}

const NUL = Buffer.from([0]);

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === ROOT ? [ROOT] : [folder, ...foldersAbove(folder)];
}

function parseTree(raw: Buffer, oidBytes: number): RawEntry[] {
  const entries: RawEntry[] = [];
  for (let at = 0; at < raw.length; ) {
    const space = raw.indexOf(" ", at);
    const nul = raw.indexOf(0, space);
    const mode = raw.toString("latin1", at, space);
    at = nul + 1 + oidBytes;
    entries.push({ mode, name: raw.subarray(space + 1, nul), oid: raw.subarray(nul + 1, at) });
  }
  return entries;
}

function place(
  entries: RawEntry[],
  path: string,
  { mode, oid }: { mode: string; oid: string },
): void {
  const entry = { mode, name: Buffer.from(posix.basename(path)), oid: Buffer.from(oid, "hex") };
  const existing = entries.find(({ name }) => name.equals(entry.name));
  if (!existing) {
    const next = entries.findIndex((other) => sortKey(other).compare(sortKey(entry)) > 0);
    entries.splice(next < 0 ? entries.length : next, 0, entry);
  } else if (kindOf(existing.mode) === kindOf(mode)) existing.oid = entry.oid;
  else {
    const wanted = mode === FOLDER ? "folder" : "file";
    throw new AceError(
      "unsafe-path",
      `${path} is not a plain ${wanted} in Git. Choose another path.`,
    );
  }
}

function kindOf(mode: string): number {
  return Number.parseInt(mode, 8) & 0o170000;
}

/** Git sorts a folder as if its name ended in a slash. */
function sortKey({ mode, name }: RawEntry): Buffer {
  return kindOf(mode) === kindOf(FOLDER) ? Buffer.concat([name, Buffer.from("/")]) : name;
}
