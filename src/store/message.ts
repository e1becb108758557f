import type { Delta, Op } from "../playbook/delta.js";
import { isFingerprintText } from "../playbook/fingerprinted.js";
import { describeMarks, describeVote } from "../playbook/ops.js";
import { describeSeen, fromRuns } from "../playbook/seen.js";
import { formatTrailer } from "../playbook/trailer.js";
import { defused } from "../text/defuse.js";
import { clip, counted, wrapLine } from "../text/plain.js";

const WIDTH = 72;
// An import can have thousands of ops, none with evidence to show.
const MOST_DESCRIBED = 50;

/** The subject is what was learned. The body gives each op with its evidence. */
export function commitMessage(deltas: readonly Delta[]): string {
  const paragraphs = deltas.flatMap((delta) => [
    ...(delta.reverts ? [`This undoes delta ${defused(delta.reverts)}.`] : []),
    ...(delta.source && delta.kind !== "import"
      ? [wrapped(`From ${delta.source.name} (source ${delta.source.id}), by ${delta.reflector}.`)]
      : []),
    ...(delta.sources ? [wrapped(`${fromRuns(delta.sources)}, by ${delta.reflector}.`)] : []),
    ...(delta.note ? [wrapped(`Why: ${delta.note}`)] : []),
    ...delta.ops.slice(0, MOST_DESCRIBED).map(describeOp),
    ...(delta.ops.length > MOST_DESCRIBED
      ? [`The trailer has ${delta.ops.length - MOST_DESCRIBED} more.`]
      : []),
    ...(delta.keeps ? [wrapped(`Refine leaves alone: ${delta.keeps.join(", ")}`)] : []),
  ]);
  const subject = clip(defused(subjectOf(deltas)), WIDTH);
  return `${[subject, ...paragraphs, deltas.map(formatTrailer).join("\n")].join("\n\n")}\n`;
}

function subjectOf(deltas: readonly Delta[]): string {
  const ops = deltas.flatMap((delta) => delta.ops);
  if (deltas[0]?.kind === "import")
    return `Import ${counted(ops.length, "bullet")} from ${deltas[0].source?.name}`;
  const [first, ...others] = ops.filter(({ op }) => op !== "vote");
  if (!first) {
    const [only] = ops;
    if (!only) return `Keep ${deltas.flatMap(({ keeps }) => keeps ?? []).join(", ")}`;
    if (ops.length === 1 && only.op === "vote") return `Vote on ${only.id}: ${describeVote(only)}`;
    return `Vote on ${counted(new Set(ops.map(({ id }) => id)).size, "bullet")}`;
  }
  const more = others.length > 0 ? ` (1 of ${others.length + 1})` : "";
  switch (first.op) {
    case "add":
      return `${deltas[0]?.kind === "learn" ? "Learn" : deltas[0]?.reverts ? "Restore" : "Add"}${more}: ${first.text}`;
    case "remove": {
      const verb = first.reason === "prune" ? "Prune" : "Reject";
      if (isFingerprintText(first.bullet.text)) return `${verb}${more} ${first.id}`;
      return `${verb}${more}: ${first.bullet.text}`;
    }
    case "merge":
      return `Merge${more} ${first.from.join(", ")} into ${first.id}`;
    default:
      return `Update${more} ${first.id}${"text" in first ? `: ${first.text}` : ""}`;
  }
}

function describeOp(op: Op): string {
  const [title, ...details] = linesOf(op);
  const evidence = "evidence" in op && op.evidence ? [wrapped(op.evidence, "  > ")] : [];
  const body = [...details, describeSeen(op) ?? []].flat().map((text) => wrapped(text, "  "));
  return [defused(title ?? ""), ...body, ...evidence].join("\n");
}

function linesOf(op: Op): string[] {
  switch (op.op) {
    case "add":
      return [
        `Add [${op.id}] to ${op.section}${op.flags ? ` (${op.flags.join(", ")})` : ""}`,
        op.text,
      ];
    case "vote":
      return [`Vote on [${op.id}]: ${describeVote(op)}`];
    case "remove":
      return [`Remove [${op.id}] (${op.reason})`, op.bullet.text];
    case "merge":
      return [`Merge into [${op.id}]`, ...op.bullets.map(({ id, text }) => `[${id}] ${text}`)];
    case "update": {
      const texts = op.text === undefined ? [] : [`Was: ${op.before.text}`, `Now: ${op.text}`];
      return [`Update [${op.id}]`, ...texts, ...describeMarks(op)];
    }
  }
}

function wrapped(text: string, prefix = ""): string {
  return wrapLine(defused(text), WIDTH - prefix.length)
    .map((line) => prefix + line)
    .join("\n");
}
