import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { installIndex, readIndexEntries, writeIndexCopy } from "../git/index-file.js";
import { readObjects } from "../git/read-objects.js";
import type { Repository } from "../git/repository.js";
import type { WriteObject } from "../git/write-objects.js";
import { moveIntoPlace, readIfPresent, writeAtomically } from "../system/files.js";
import { shortHash } from "../text/hash.js";
import { changeBeside, type FileChange, hasMovedTypedText } from "./beside.js";
import { describeTyped } from "./block-messages.js";
import { writablePath } from "./location.js";

export function preparedFolder({ gitDir }: Repository): string {
  return join(gitDir, "ace-prepared");
}

/** It is there from before the branch moves until the real index is in step. */
export function preparedIndex(repo: Repository): string {
  return join(preparedFolder(repo), "index");
}

/**
 * Brings one work tree's files and index in step with a branch that ace moves. The new versions
 * are prepared first and renamed into place, so whatever is still prepared has not been done.
 */
export class CheckoutUpdate {
  private readonly folder: string;
  private readonly index: string;
  /** Each work file as it was when its new version was prepared. */
  private readonly seen = new Map<string, Buffer | null>();

  constructor(
    readonly repo: Repository,
    private readonly changes: readonly FileChange[],
    private readonly warn: (message: string) => void,
  ) {
    this.folder = preparedFolder(repo);
    this.index = preparedIndex(repo);
  }

  /** Does all that can fail, and changes nothing that the user can see. */
  async prepare(writeObject: WriteObject): Promise<void> {
    await this.prepareIndex(writeObject, changeBeside);
    for (const change of this.changes) this.prepareFile(change, changeBeside);
  }

  /** After a kill: prepares again what was not installed, from the files as they are by now. */
  async resume(writeObject: WriteObject): Promise<void> {
    const unlessDone: typeof changeBeside = (change, copy) =>
      copy?.equals(change.after) ? copy : changeBeside(change, copy);
    if (existsSync(this.index)) await this.prepareIndex(writeObject, unlessDone);
    for (const change of this.changes) {
      if (existsSync(this.prepared(change))) this.prepareFile(change, unlessDone);
    }
  }

  async install(): Promise<void> {
    for (const change of this.changes) {
      if (existsSync(this.prepared(change))) this.installFile(change);
    }
    if (existsSync(this.index)) await installIndex(this.repo, this.index);
  }

  private prepared({ path }: FileChange): string {
    return join(this.folder, shortHash(path));
  }

  private async prepareIndex(writeObject: WriteObject, beside: typeof changeBeside): Promise<void> {
    const current = await readIndexEntries(
      this.repo,
      this.changes.map(({ path }) => path),
    );
    const staged = await readObjects(
      this.repo,
      current.map(({ oid }) => oid),
    );
    const entries = [];
    for (const change of this.changes) {
      const at = current.findIndex(({ path }) => path === change.path);
      const content = beside(change, staged[at]?.content ?? null);
      if (content === null) continue;
      const fresh = {
        path: change.path,
        mode: "100644",
        skipWorktree: false,
        assumeUnchanged: false,
      };
      entries.push({ ...(current[at] ?? fresh), oid: await writeObject("blob", content) });
    }
    if (entries.length === 0) return rmSync(this.index, { force: true });
    await writeIndexCopy(this.repo, `${this.index}.new`, entries);
    renameSync(`${this.index}.new`, this.index);
  }

  private prepareFile(change: FileChange, beside: typeof changeBeside): void {
    const file = writablePath(this.repo.root, change.path);
    const copy = readIfPresent(file);
    const content = beside(change, copy);
    this.seen.set(change.path, copy);
    if (content === null || copy?.equals(content)) {
      rmSync(this.prepared(change), { force: true });
      return;
    }
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
    writeAtomically(this.prepared(change), content);
    if (copy) chmodSync(this.prepared(change), statSync(file).mode);
  }

  private installFile(change: FileChange): void {
    const file = writablePath(this.repo.root, change.path);
    const [then, now] = [this.seen.get(change.path), readIfPresent(file)];
    // An editor takes no lock, and may have saved the file in the meantime.
    if (then && now ? !then.equals(now) : then !== now) this.prepareFile(change, changeBeside);
    const prepared = this.prepared(change);
    if (!existsSync(prepared)) return;
    moveIntoPlace(prepared, file);
    if (now && hasMovedTypedText(change, now)) this.warn(describeTyped(change));
  }
}
