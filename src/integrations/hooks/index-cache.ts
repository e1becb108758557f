import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../../config/file.js";
import type { GitFolders } from "../../git/folders.js";
import { localPath } from "../../git/repository.js";
import type { Location } from "../../store/location.js";
import { readIfPresent, writeAtomically } from "../../system/files.js";
import { shortHash } from "../../text/hash.js";
import { FailureIndex } from "./failure-index.js";

/** Raise it when an index would come out differently. */
const VERSION = "1";

/** Keeps the failure index. Its first line says what it was made from, so a stale one is not read. */
export class IndexCache {
  private readonly path: string;
  private readonly stamp: string;
  /** For a playbook with changes that are not committed. A commit may bring their signatures. */
  private readonly stampWithHead: string;

  /** It stands for the files as they are now, so make it before reading what goes into an index. */
  constructor(repo: GitFolders, { root, file }: Location) {
    // Each work tree has its own version of the playbook.
    this.path = localPath(repo, "cache", `failures-${shortHash(file)}.txt`);
    const sources = [file, join(root, CONFIG_FILE), join(repo.commonDir, "shallow")];
    this.stamp = [VERSION, ...sources.map(hashOfFile)].join(" ");
    const moved = ["HEAD", "logs/HEAD", "index", "reftable/tables.list"].map(
      (name) => statSync(join(repo.gitDir, name), { throwIfNoEntry: false })?.mtimeMs,
    );
    this.stampWithHead = [this.stamp, ...moved].join(" ");
  }

  read(): FailureIndex | undefined {
    const bytes = readIfPresent(this.path) ?? Buffer.alloc(0);
    const end = bytes.indexOf("\n");
    const isCurrent = [this.stamp, this.stampWithHead].includes(bytes.toString("utf8", 0, end));
    return isCurrent ? new FailureIndex(bytes.subarray(end + 1)) : undefined;
  }

  write({ bytes }: FailureIndex, { isCommitted }: { isCommitted: boolean }): void {
    const stamp = isCommitted ? this.stamp : this.stampWithHead;
    writeAtomically(this.path, Buffer.concat([Buffer.from(`${stamp}\n`), bytes]));
  }
}

function hashOfFile(path: string): string {
  // It may be a link to a device, which never ends.
  const bytes = statSync(path, { throwIfNoEntry: false })?.isFile() && readIfPresent(path);
  return bytes ? hash("sha256", bytes) : "none";
}
