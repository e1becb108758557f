import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isSystemError } from "../../errors.js";
import type { GitFolders } from "../../git/folders.js";
import { localPath } from "../../git/repository.js";
import { listIfPresent, readIfPresent, writeAtomically } from "../../system/files.js";
import { shortHash } from "../../text/hash.js";

/** As long as Claude Code and Gemini CLI keep a session that could be resumed. */
const KEPT_MS = 30 * 86_400_000;

/** What the hooks know of a session that is under way. The files hold only hashes. */
export class SessionNotes {
  private readonly folder: string;

  constructor(
    repo: GitFolders,
    private readonly playbookPath: string,
    private readonly session: string,
  ) {
    this.folder = localPath(repo, "hooks", "sessions");
  }

  /** True only the first time, even if calls fail side by side. A sub-agent has its own context. */
  claim(bulletId: string, subAgent = ""): boolean {
    mkdirSync(this.folder, { recursive: true });
    try {
      writeFileSync(this.pathOf("handed", bulletId, subAgent), "", { flag: "wx" });
      return true;
    } catch (error) {
      if (!isSystemError(error, "EEXIST")) throw error;
      return false;
    }
  }

  /** The hashes of the items that blocks had when the agent loaded them, if that was noted. */
  itemsAtStart(): string[] | undefined {
    return readIfPresent(this.pathOf("blocks"))?.toString().split(" ");
  }

  noteStart(items: readonly string[]): void {
    writeAtomically(this.pathOf("blocks"), items.join(" "), { flush: false });
    for (const name of listIfPresent(this.folder)) {
      const path = join(this.folder, name);
      const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - written > KEPT_MS) rmSync(path, { force: true });
    }
  }

  private pathOf(kind: string, ...parts: string[]): string {
    return join(this.folder, `${kind}-${shortHash(this.playbookPath, this.session, ...parts)}`);
  }
}
