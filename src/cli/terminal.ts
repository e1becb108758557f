import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { storableText } from "../playbook/bullet-line.js";
import { withTemporaryFile } from "../system/exit-cleanup.js";
import { print } from "./output.js";

/** Puts questions to a person. It may stay open while ace works between two of them. */
export class Terminal {
  /** Whether Ctrl-C was the answer to a question. */
  interrupted = false;
  private closed = false;
  private isAsking = false;
  /** Lines that were typed, and that no question has taken yet. */
  private unread = 0;
  private readonly readline = createInterface({ input: process.stdin, output: process.stdout });
  // Read through an iterator, so that answers typed ahead of their question are not lost.
  private readonly lines = this.readline[Symbol.asyncIterator]();

  constructor() {
    this.readline.on("line", () => this.unread++);
    this.readline.on("close", () => {
      this.closed = true;
    });
    this.readline.on("SIGINT", () => {
      this.interrupted = true;
      process.exitCode = 130;
      this.close();
      // While readline is open the terminal sends no signal, and the work must stop all the same.
      if (!this.isAsking) process.emit("SIGINT", "SIGINT");
    });
  }

  /** Null once there is no more input. */
  async ask(question: string, draft = ""): Promise<string | null> {
    if (this.interrupted) return null;
    const isAnswered = this.unread > 0;
    if (!this.closed && !isAnswered) {
      this.readline.setPrompt(question);
      this.readline.prompt();
      this.readline.write(draft);
    }
    this.isAsking = true;
    const { value = null } = await this.lines.next();
    this.isAsking = false;
    if (value !== null) this.unread--;
    if (isAnswered) print(`${question}${value}`);
    return value;
  }

  async edit(text: string): Promise<string | null> {
    const { GIT_EDITOR, VISUAL, EDITOR } = process.env;
    const editor = GIT_EDITOR || VISUAL || EDITOR;
    if (!editor && !text.includes("\n")) return this.ask("> ", storableText(text));
    return withTemporaryFile("bullet.md", `${text}\n`, async (file) => {
      this.readline.pause();
      process.stdin.setRawMode(false);
      // With `windowsHide`, an editor that has a window of its own could be hidden too.
      const { status } = spawnSync(`${editor || "vi"} "${file}"`, {
        shell: true,
        stdio: "inherit",
      });
      process.stdin.setRawMode(true);
      return status === 0 ? readFileSync(file, "utf8") : null;
    });
  }

  close(): void {
    this.readline.close();
  }
}
