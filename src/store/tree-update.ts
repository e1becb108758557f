import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AceError, isAceError } from "../errors.js";
import { listIfPresent } from "../files.js";
import { copyIndex, installIndex, refreshIndex } from "../git/index-file.js";
import type { Repository } from "../git/repository.js";
import { remainderOf, type Switch, switchFiles } from "../git/switch-files.js";
import { isAbandoned, ownedName } from "../owner.js";

/**
 * As `CheckoutUpdate`, for a move in which any file may differ, so that git must write them. While
 * `index` is in the prepared folder, the job is not done. A `git-failed` error says that it will not be.
 */
export class TreeUpdate {
  private readonly folder: string;
  private readonly index: string;
  /** Names each git that writes files, which may outlive its ace. */
  private readonly writers: string;
  private isResumed = false;

  constructor(
    readonly repo: Repository,
    private readonly trees: { from: string; to: string },
  ) {
    this.folder = join(repo.gitDir, "ace-prepared");
    this.index = join(this.folder, "index");
    this.writers = join(this.folder, "writers");
  }

  /** Refuses if a local change is in the way. */
  async prepare(): Promise<void> {
    this.discard();
    mkdirSync(this.writers, { recursive: true });
    await switchFiles(await this.begin(), "nothing");
    writeFileSync(this.index, "");
  }

  async resume(): Promise<void> {
    this.isResumed = true;
    for (const name of listIfPresent(this.writers))
      while (!isAbandoned(join(this.writers, name))) await sleep(20);
  }

  async install(): Promise<void> {
    if (!existsSync(this.index)) return;
    try {
      const forth = await this.begin();
      await switchFiles(this.isResumed ? await remainderOf(forth) : forth, "files");
    } catch (error) {
      if (isAceError(error, "git-failed")) await this.undo(error);
      throw error;
    }
    renameSync(this.draft(), this.index);
    await installIndex(this.repo, this.index);
  }

  discard(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  private draft(): string {
    return `${this.index}.new`;
  }

  private async begin(): Promise<Switch> {
    const [{ repo }, index] = [this, this.draft()];
    copyIndex(repo, index);
    await refreshIndex(repo, index);
    const onStart = (pid: number): void => writeFileSync(join(this.writers, ownedName(pid)), "");
    return { repo, index, ...this.trees, onStart };
  }

  /** Files that were left half-way would look like the user's own changes. */
  private async undo(cause: AceError): Promise<void> {
    try {
      const forth = await this.begin();
      const back = { ...forth, from: forth.to, to: forth.from };
      await switchFiles(forth, "index");
      await switchFiles(await remainderOf(back), "files");
    } catch (error) {
      if (!isAceError(error, "git-failed")) throw error;
      const message = `${cause.message} Some files could not be put back: see \`git status\`.`;
      throw new AceError("git-failed", message, { cause: error });
    }
  }
}
