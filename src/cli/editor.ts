import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { AceError } from "../errors.js";
import { readIfPresent } from "../system/files.js";
import { decode } from "../text/encoding.js";

/** One text in the user's editor. Its file stays until `discard`, so no failure loses the typing. */
export class EditedText {
  private draft: { file: string; original: Buffer } | undefined;

  /** `editor` is a shell command, as for Git, so it may have arguments. */
  constructor(private readonly editor: string) {}

  /** Null if the user emptied the file. */
  edit(text: string): string | null {
    const file = join(mkdtempSync(join(tmpdir(), "ace-")), "bullet.md");
    this.draft = { file, original: Buffer.from(`${text}\n`) };
    writeFileSync(file, this.draft.original);
    const quoted = process.platform === "win32" ? '"%ACE_EDITED%"' : '"$ACE_EDITED"';
    // With `windowsHide`, an editor that has a window of its own could be hidden too.
    const { status, signal, error } = spawnSync(`${this.editor} ${quoted}`, {
      shell: true,
      env: { ...process.env, ACE_EDITED: file },
      // What an editor prints must not get into piped output, such as JSON.
      stdio: ["inherit", process.stdout.isTTY ? "inherit" : process.stderr, "inherit"],
    });
    if (status !== 0) {
      const how = error?.message ?? (signal ? `stopped by ${signal}` : `exit status ${status}`);
      throw new AceError(
        "command-failed",
        `The editor, ${this.editor}, failed (${how}), so the bullet is not changed.`,
      );
    }
    const edited = decode(readFileSync(file), "The edited file");
    return edited.trim() === "" ? null : edited;
  }

  /** The file, if it holds anything that the user typed. */
  typedFile(): string | null {
    if (!this.draft) return null;
    const bytes = readIfPresent(this.draft.file);
    return bytes?.length && !bytes.equals(this.draft.original) ? this.draft.file : null;
  }

  discard(): void {
    if (this.draft) rmSync(dirname(this.draft.file), { recursive: true, force: true });
  }
}

/** An editor that the user has named may be a script, and so needs no terminal. */
export function chooseEditor(): string | null {
  const { VISUAL, EDITOR, GIT_EDITOR } = process.env;
  const named = VISUAL?.trim() || EDITOR?.trim();
  if (named || !process.stdin.isTTY) return named || null;
  return GIT_EDITOR || (process.platform === "win32" ? "notepad" : "vi");
}
