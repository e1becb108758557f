import type { Delta, Op } from "../playbook/delta.js";
import { formatTrailer } from "../playbook/trailer.js";
import { defused } from "../text/defuse.js";
import { changesAsMarkdown, fitting, MOST_BYTES, summarise } from "./changes.js";

const HOW_TO_REVIEW =
  "To turn a lesson down, delete its line on this branch or run `ace review --pr`. Merge or rebase if you can. If you squash, keep the trailers below in the message.";

export function pullRequestTitle(kind: string, playbook: string, ops: readonly Op[]): string {
  return defused(
    `${kind === "refine" ? "Refine" : "Lessons for"} the ${playbook} playbook: ${summarise(ops)}`,
  );
}

/** The evidence for a prune or a rewording is the note of refine's delta. */
function withReasons(ops: readonly Op[], deltas: readonly Delta[]): Op[] {
  const reasons = new Map(
    deltas.flatMap(({ kind, note, ops: [first] }) =>
      kind === "refine" && first && first.op !== "merge" ? [[first.id, note] as const] : [],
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
  ops: readonly Op[],
  deltas: readonly Delta[],
  effects?: ReadonlyMap<string, string>,
): string {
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
    HOW_TO_REVIEW,
    ...(missing > 0
      ? [`${missing} trailers did not fit, so a squash would lose their provenance.`]
      : []),
    `<details><summary>Trailers</summary>\n\n\`\`\`\n${trailers.join("\n")}\n\`\`\`\n\n</details>\n`,
  ].join("\n\n");
}
