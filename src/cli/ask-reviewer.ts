import { whyUnwritable } from "../playbook/apply.js";
import { storableText } from "../playbook/bullet-line.js";
import type { Decision } from "../workflows/review/decisions.js";
import type { ReviewItem } from "../workflows/review/items.js";
import { note, print } from "./output.js";
import { Terminal } from "./terminal.js";
import { describeItem } from "./views/review.js";
import { paint } from "./views/style.js";

/**
 * Steps through the items on a terminal. Quitting keeps the decisions so far; Ctrl-C drops them.
 * A terminal that is given stays open.
 */
export async function askReviewer(
  items: readonly ReviewItem[],
  given?: Terminal,
): Promise<Decision[]> {
  const terminal = given ?? new Terminal();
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
    if (!given) terminal.close();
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
