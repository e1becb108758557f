import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type AceError, isAceError, withLead } from "../errors.js";
import { copyIndex, installIndex, refreshIndex } from "../git/index-file.js";
import type { Repository } from "../git/repository.js";
import { remainderOf, type Switch, switchFiles, treeOfIndex } from "../git/switch-files.js";
import { isAbandoned, ownedName } from "../system/file-owner.js";
import { listIfPresent } from "../system/files.js";
import { preparedFolder } from "./checkout.js";

/**
 * As `CheckoutUpdate`, for a move in which any file may differ, so that git must write them. A
 * `git-failed` error says that the job will not be done, and that the files have been put back.
 */
export class TreeUpdate {
  /** It is there for as long as the job is not done: empty at first, and the new index at last. */
  private readonly index: string;
  private readonly draft: string;
  /** Names each git that writes files, which may outlive its ace. */
  private readonly writers: string;
  private isResumed = false;

  constructor(
    readonly repo: Repository,
    private readonly trees: { from: string; to: string },
    private readonly warn: (message: string) => void,
  ) {
    this.index = join(preparedFolder(repo), "index");
    this.draft = `${this.index}.new`;
    this.writers = join(preparedFolder(repo), "writers");
  }

  async prepare(): Promise<void> {
    mkdirSync(this.writers);
    try {
      await switchFiles(await this.begin(), "nothing");
    } catch (error) {
      if (!isAceError(error, "git-failed")) throw error;
      throw withLead("Commit or stash the local change that is in the way.", error);
    }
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
      const whole = await this.begin();
      await (this.isResumed ? this.finish(whole) : switchFiles(whole, "files"));
    } catch (error) {
      if (isAceError(error, "git-failed")) await this.undo(error);
      throw error;
    }
    renameSync(this.draft, this.index);
    await installIndex(this.repo, this.index);
  }

  private async begin(): Promise<Switch> {
    copyIndex(this.repo, this.draft);
    await refreshIndex(this.repo, this.draft);
    const onStart = (pid: number): void => writeFileSync(join(this.writers, ownedName(pid)), "");
    return { repo: this.repo, index: this.draft, ...this.trees, onStart };
  }

  private async finish(whole: Switch): Promise<void> {
    const rest = await remainderOf(whole);
    await switchFiles(rest, "files");
    const lead = "An earlier ace was stopped while git wrote files.";
    if (rest.rewritten.length > 0)
      this.warn(
        `${lead} Missing or cut short, and now written again: ${rest.rewritten.join(", ")}.`,
      );
    if (rest.edited.length > 0)
      this.warn(
        `${lead} Edited since, and left as found: ${rest.edited.join(", ")}. See in \`git diff\` that no one's change is undone.`,
      );
  }

  /** Files that were left half-way would look like the user's own changes. */
  private async undo(cause: AceError): Promise<void> {
    try {
      const forth = await this.begin();
      const to = await treeOfIndex(forth);
      await switchFiles(forth, "index");
      await switchFiles(
        await remainderOf({ ...forth, from: await treeOfIndex(forth), to }),
        "files",
      );
    } catch (error) {
      if (!isAceError(error, "git-failed")) throw error;
      throw withLead("Some files could not be put back: see `git status`.", cause);
    }
  }
}
