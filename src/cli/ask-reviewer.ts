import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { whyUnwritable } from "../playbook/apply.js";
import { storableText } from "../playbook/bullet-line.js";
import { withTemporaryFile } from "../system/exit-cleanup.js";
import type { Decision } from "../workflows/review/decisions.js";
import type { ReviewItem } from "../workflows/review/items.js";
import { note, print } from "./output.js";
import { describeItem } from "./views/review.js";
import { paint } from "./views/style.js";

/**
 * Steps through the items on a terminal. Quitting keeps the decisions so far; Ctrl-C drops them.
 */
export async function askReviewer(items: readonly ReviewItem[]): Promise<Decision[]> {
  const terminal = new Terminal();
  const decisions: Decision[] = [];
  try {
    for (const [at, item] of items.entries()) {
      const [title, ...lines] = describeItem(item);
      print("", `${paint.bold(`${at + 1}/${items.length}`)} ${title}`, lines);
      const decision = await decide(item, terminal);
      if (decision === "quit") break;
      if (decision !== "skip") decisions.push(decision);
    }
  } finally {
    terminal.close();
  }
  print("");
  return terminal.interrupted ? [] : decisions;
}

async function decide(item: ReviewItem, terminal: Terminal): Promise<Decision | "skip" | "quit"> {
  for (;;) {
    const answer = await terminal.ask(
      `[a]ccept, ${item.bullet ? "[e]dit, " : ""}[r]eject, [s]kip or [q]uit? `,
    );
    const key = answer === null ? "q" : answer.trim().charAt(0).toLowerCase();
    if (key === "q" || key === "s") return key === "q" ? "quit" : "skip";
    if (key === "a") return { item, verdict: "accept" };
    if (key === "r")
      return {
        item,
        verdict: "reject",
        why: (await terminal.ask("Why? (optional) "))?.trim() || undefined,
      };
    if (key !== "e" || !item.bullet) continue;
    const text = storableText((await terminal.edit(item.bullet.text)) ?? "");
    const fault = whyUnwritable({ ...item.bullet, text });
    if (!fault) return { item, verdict: "accept", text };
    note(`Not changed: ${fault}.`);
  }
}

class Terminal {
  interrupted = false;
  private closed = false;
  private readonly readline = createInterface({ input: process.stdin, output: process.stdout });
  // Read through an iterator, so that answers typed ahead of their question are not lost.
  private readonly lines = this.readline[Symbol.asyncIterator]();

  constructor() {
    this.readline.on("close", () => {
      this.closed = true;
    });
    this.readline.on("SIGINT", () => {
      this.interrupted = true;
      process.exitCode = 130;
      this.close();
    });
  }

  /** Null once there is no more input. */
  async ask(question: string, draft = ""): Promise<string | null> {
    if (!this.closed) {
      this.readline.setPrompt(question);
      this.readline.prompt();
      this.readline.write(draft);
    }
    return (await this.lines.next()).value ?? null;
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
