import { visible, wrapLine } from "../../text/plain.js";
import { note, print } from "../output.js";
import { Terminal } from "../terminal.js";
import { paint } from "../views/style.js";

/** `ask` puts each step to a person, `yes` takes each, and `plan` only says what each would do. */
export type GuideMode = "ask" | "yes" | "plan";

/** The person pressed Ctrl-C, or the input ended, at a question. */
export class Unanswered extends Error {}

/** What `ace setup` says and asks, whether or not anybody is there. */
export class Guide {
  /** Null unless questions are asked. */
  readonly terminal: Terminal | null;

  constructor(
    readonly mode: GuideMode,
    private readonly isQuiet: boolean,
  ) {
    this.terminal = mode === "ask" ? new Terminal() : null;
  }

  heading(title: string): void {
    this.show("", paint.bold(title));
  }

  say(...paragraphs: (string | false | null | undefined)[]): void {
    for (const text of paragraphs) if (text) this.show(fitted(text));
  }

  /** Lines that stay as they are. */
  show(...parts: (string | readonly string[])[]): void {
    if (!this.isQuiet) print(...parts);
  }

  /** What a person must be told even if the result is JSON. */
  disclose(...paragraphs: string[]): void {
    if (this.isQuiet) note(paragraphs.join("\n"));
    else this.say(...paragraphs);
  }

  /** With nobody to ask, the answer is yes. */
  async confirm(question: string, usual = true): Promise<boolean> {
    while (this.terminal) {
      const answer = (await this.ask(`${question} ${usual ? "[Y/n]" : "[y/N]"}`)).toLowerCase();
      if (answer === "") return usual;
      if (/^(?:y|yes|n|no)$/.test(answer)) return answer.startsWith("y");
      this.say("Type y for yes or n for no, or press Ctrl-C to stop.");
    }
    return true;
  }

  /** Gives the place of the option that was picked. */
  async pick(options: readonly string[], usual: number): Promise<number> {
    this.show(options.map((option, at) => `  ${at + 1}) ${option}`));
    for (;;) {
      const answer = await this.ask(`Which one? [${usual + 1}]`);
      const at = answer === "" ? usual : Number(answer) - 1;
      if (options[at]) return at;
      this.say(`Type a number from 1 to ${options.length}, or press Ctrl-C to stop.`);
    }
  }

  async ask(question: string): Promise<string> {
    const lines = fitted(question);
    this.show(lines.slice(0, -1));
    const answer = await this.terminal?.ask(`${visible(lines.at(-1) ?? "")} `);
    if (typeof answer !== "string") throw new Unanswered();
    return answer.trim();
  }
}

const UNBROKEN_SPACE = "\ue000";

/** Breaks prose to fit a terminal, but never a command in backticks, which may be copied. */
function fitted(text: string): string[] {
  if (!process.stdout.isTTY) return [text];
  const width = Math.min(100, Math.max(30, process.stdout.columns || 100)) - 2;
  const joined = text.replace(/`[^`]*`/g, (command) => command.replaceAll(" ", UNBROKEN_SPACE));
  return wrapLine(joined, width).map((line) => line.replaceAll(UNBROKEN_SPACE, " "));
}
