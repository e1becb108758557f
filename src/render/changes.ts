import { diffWordsWithSpace } from "diff";
import type { Op } from "../playbook/delta.js";
import { describeMarks, describeVote } from "../playbook/ops.js";
import { scopeOf } from "../playbook/scope.js";
import { describeSeen } from "../playbook/seen.js";
import { defused } from "../text/defuse.js";
import { clip, counted, oneLine } from "../text/plain.js";

const CELL_CHARS = 1000;
// Far enough under GitHub's 65,536 characters, and a push option's 65,520 bytes, to add a frame.
export const MOST_BYTES = 60_000;

function escaped(plain: string): string {
  return plain.replace(/[\\`*_~[\]<>&$]|:(?=\/\/)|(?<=\bwww)\./gi, "\\$&");
}

/** Text for a table's cell, in which nothing is markup, a link, a mention or a reference. */
function inertMarkdown(text: string): string {
  return defused(text)
    .split(/((?<!`)`[^`\\]+`(?!`))/)
    .map((part, at) => (at % 2 === 1 ? part : escaped(part)))
    .join("")
    .replaceAll("|", "\\|");
}

function cell(text: string): string {
  return inertMarkdown(clip(oneLine(text), CELL_CHARS));
}

function rewording(before: string, after: string): string {
  const parts = diffWordsWithSpace(
    clip(defused(before), CELL_CHARS),
    clip(defused(after), CELL_CHARS),
  );
  const marked = parts.map(({ value, added, removed }) => {
    // A code span may be cut in two here, so backticks are only text.
    const text = escaped(value).replaceAll("|", "\\|");
    return added ? `<ins>${text}</ins>` : removed ? `<del>${text}</del>` : text;
  });
  return marked.join("");
}

function rowOf(op: Exclude<Op, { op: "vote" }>, effect?: string): string {
  const [change, text] = wordsFor(op);
  const grounds = [describeSeen(op), "evidence" in op && op.evidence, effect];
  const evidence = grounds.flatMap((each) => (each ? cell(each) : [])).join("<br>");
  return `| ${change} | ${cell(`\`${op.id}\``)} | ${text} | ${evidence} |`;
}

/** What a reviewer should know of a new bullet, besides its text. */
function marksOf(flags: string[]): string[] {
  const scope = scopeOf({ flags });
  return [
    ...["held", "pinned"].flatMap((flag) => (flags.includes(flag) ? `**${flag}**` : [])),
    ...(scope.length > 0 ? [`for ${cell(scope.join(", "))}`] : []),
  ];
}

function wordsFor(op: Exclude<Op, { op: "vote" }>): [change: string, text: string] {
  switch (op.op) {
    case "add":
      return [["Add", ...marksOf(op.flags ?? [])].join(", "), cell(op.text)];
    case "remove":
      return [op.reason === "prune" ? "Prune" : "Remove", `<del>${cell(op.bullet.text)}</del>`];
    case "merge":
      return [
        "Merge",
        op.bullets.map(({ id, text }) => `Takes in ${cell(`\`${id}\`: ${text}`)}`).join("<br>"),
      ];
    case "update": {
      const text = op.text === undefined ? [] : [rewording(op.before.text ?? "", op.text)];
      return ["Update", [...text, ...describeMarks(op).map(cell)].join("<br>")];
    }
  }
}

export function summarise(ops: readonly Op[]): string {
  const count = (name: Op["op"]): number => ops.filter(({ op }) => op === name).length;
  const parts: [number, string][] = [
    [count("add"), `${count("add")} added`],
    [count("update"), `${count("update")} updated`],
    [count("merge"), `${count("merge")} merged`],
    [count("remove"), `${count("remove")} removed`],
    [count("vote"), `votes on ${counted(count("vote"), "bullet")}`],
  ];
  return (
    parts.flatMap(([number, text]) => (number > 0 ? [text] : [])).join(", ") || "no bullet changed"
  );
}

/** As many whole lines as fit, from the first. */
export function fitting(lines: readonly string[], bytes: number): string[] {
  let left = bytes;
  const end = lines.findIndex((line) => {
    left -= Buffer.byteLength(line) + 2;
    return left < 0;
  });
  return lines.slice(0, end < 0 ? undefined : end);
}

/** A table of the changes with their evidence, and the votes summed up apart. */
export function changesAsMarkdown(
  path: string,
  ops: readonly Op[],
  { bytes = MOST_BYTES, effects }: { bytes?: number; effects?: ReadonlyMap<string, string> } = {},
): string {
  const rows = ops.flatMap((op) => (op.op === "vote" ? [] : [rowOf(op, effects?.get(op.id))]));
  const votes = ops.flatMap((op) => {
    if (op.op !== "vote") return [];
    const said = [describeVote(op), cell(effects?.get(op.id) ?? "")].filter(Boolean);
    return [`| ${cell(`\`${op.id}\``)} | ${said.join("<br>")} |`];
  });
  const shownRows = fitting(rows, bytes * 0.8);
  const shownVotes = fitting(votes, bytes * 0.15);
  const hidden = rows.length + votes.length - shownRows.length - shownVotes.length;
  const table = (head: string, lines: string[]): string[] =>
    lines.length > 0 ? [[head, head.replace(/[^|]+/g, "---"), ...lines].join("\n")] : [];
  return [
    `**${cell(path)}**: ${summarise(ops)}.`,
    ...table("| Change | Bullet | Text | Evidence |", shownRows),
    ...table("| Bullet | Votes |", shownVotes),
    ...(hidden > 0 ? [`${hidden} more did not fit. \`ace diff\` shows them all.`] : []),
  ].join("\n\n");
}
