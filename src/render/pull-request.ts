import { isId } from "../playbook/bullet.js";
import { bulletTexts } from "../playbook/bullet-texts.js";
import type { Delta, Op, OpOf } from "../playbook/delta.js";
import { isFingerprintText } from "../playbook/fingerprinted.js";
import { isRejection } from "../playbook/invert.js";
import { opsIn } from "../playbook/ops.js";
import { formatTrailer } from "../playbook/trailer.js";
import { hint } from "../system/hint.js";
import { defused } from "../text/defuse.js";
import { changesAsMarkdown, fitting, MOST_BYTES, summarise } from "./changes.js";

const MOST_IDS = 30;

/** The body is read away from any clone, so a path is given from the repository's root. */
function howToReview(playbook: string, ops: readonly Op[]): string {
  const options = { pr: true, ...(playbook !== "default" && { playbook }) };
  const keep = ops.some(isRejection)
    ? ` To keep a bullet that this removes, run ${hint("review --reject ID", options)}.`
    : "";
  return `To turn a lesson down, delete its line on this branch or run ${hint("review", options)}.${keep} Merge or rebase if you can. If you squash, keep the trailers below in the message.`;
}

export function pullRequestTitle(
  kind: string,
  playbook: string,
  ops: readonly Op[],
  deltas: readonly Delta[] = [],
): string {
  const isPersonal = deltas.some((delta) => ["edit", "import", "revert"].includes(delta.kind));
  const lead = kind === "refine" ? "Refine" : isPersonal ? "Changes to" : "Lessons for";
  const rejected = onlyRecorded(ops, deltas).length;
  const summary = ops.length === 0 && rejected > 0 ? `${rejected} rejected` : summarise(ops);
  return defused(`${lead} the ${playbook} playbook: ${summary}`);
}

/** By id, the rejections that no later delta has lifted. */
function standingRejections(deltas: readonly Delta[]): Map<string, OpOf<"remove">> {
  const standing = new Map<string, OpOf<"remove">>();
  for (const op of opsIn(deltas)) {
    if (isRejection(op)) standing.set(op.id, op);
    else if (op.op === "add") standing.delete(op.id);
  }
  return standing;
}

/** The ids of lessons that are rejected without being in the playbook, which the table cannot show. */
function onlyRecorded(ops: readonly Op[], deltas: readonly Delta[]): string[] {
  const shown = new Set(ops.map(({ id }) => id));
  return [...standingRejections(deltas).keys()].filter((id) => isId(id) && !shown.has(id));
}

function describeRecorded(ids: readonly string[]): string[] {
  if (ids.length === 0) return [];
  const named = ids.slice(0, MOST_IDS).map((id) => `\`${id}\``);
  const more = ids.length > MOST_IDS ? ` and ${ids.length - MOST_IDS} more` : "";
  return [`Also recorded as rejected, and so not learned again: ${named.join(", ")}${more}.`];
}

/** A text that is rejected by its fingerprint must not come back in the body, or in a squash of it. */
function withoutForgotten(
  ops: readonly Op[],
  deltas: readonly Delta[],
): { ops: Op[]; deltas: Delta[] } {
  const forgotten = new Map(
    [...standingRejections(deltas)].filter(([, { bullet }]) => isFingerprintText(bullet.text)),
  );
  const isSafe = (op: Op): boolean => !bulletTexts(op).some(({ id }) => forgotten.has(id));
  return {
    ops: ops.map((op) => (op.op === "remove" && forgotten.get(op.id)) || op),
    deltas: deltas.map((delta) => ({ ...delta, ops: delta.ops.filter(isSafe) })),
  };
}

/** The evidence for a prune or a rewording is the note of refine's delta, and for a revert its reason. */
function withReasons(ops: readonly Op[], deltas: readonly Delta[]): Op[] {
  const reasons = new Map(
    deltas.flatMap(({ kind, note, ops: own }) =>
      (kind === "revert" ? own : kind === "refine" ? own.slice(0, 1) : []).flatMap(({ op, id }) =>
        op === "merge" || op === "vote" ? [] : [[id, note] as const],
      ),
    ),
  );
  return ops.map((op) => {
    const evidence = op.op === "remove" || op.op === "update" ? reasons.get(op.id) : undefined;
    return evidence ? { ...op, evidence } : op;
  });
}

/**
 * It carries the trailers, so that a squash that takes its message from here keeps the provenance.
 */
export function pullRequestBody(
  path: string,
  changes: readonly Op[],
  made: readonly Delta[],
  effects?: ReadonlyMap<string, string>,
  playbook = "default",
): string {
  const { ops, deltas } = withoutForgotten(changes, made);
  const table = changesAsMarkdown(path, withReasons(ops, deltas), {
    bytes: MOST_BYTES / 2,
    effects,
  });
  // GitLab needs some escapes in a trailer spelt out at greater length, so room is left for that.
  const trailers = fitting(
    deltas.map(formatTrailer),
    (MOST_BYTES - Buffer.byteLength(table)) * 0.9,
  );
  const missing = deltas.length - trailers.length;
  return [
    table,
    ...describeRecorded(onlyRecorded(ops, deltas)),
    howToReview(playbook, ops),
    ...(missing > 0
      ? [`${missing} trailers did not fit, so a squash would lose their provenance.`]
      : []),
    `<details><summary>Trailers</summary>\n\n\`\`\`\n${trailers.join("\n")}\n\`\`\`\n\n</details>\n`,
  ].join("\n\n");
}
