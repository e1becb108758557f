import type { Published } from "../../branches/publish.js";
import { counted, oneLine } from "../../text/plain.js";
import type { Synced } from "../../workflows/sync.js";
import { describeOp } from "./ops.js";
import { lines } from "./style.js";

export const NOT_PULLED =
  "They are pushed, and your own branch does not have them yet. `git pull` brings them.";

export function describePublished({ branch, base, status, url }: Published): string {
  const at = url ? `: ${url}` : ".";
  const said = {
    opened: `Opened a pull request from ${branch} into ${base}${at}`,
    updated: `The pull request from ${branch} is up to date${at}`,
    link: `Pushed ${branch}. There is no \`gh\` here, so open a pull request into ${base} yourself${at}`,
    pushed: `Pushed ${branch}. \`ace sync --pr\` opens a pull request for it.`,
    empty: `${branch} has nothing to propose.`,
  };
  return oneLine(said[status]);
}

export function describeSynced(synced: Synced): string[] {
  const { branch, base, status, pending, landed, rejected, unpushed, pullRequest } = synced;
  const said = {
    current: `${branch} is up to date with ${base}: ${counted(pending, "change")} pending.`,
    replayed: `${branch} now stands on ${base}: ${pending} pending${landed > 0 ? `, ${landed} had landed` : ""}.`,
    deleted: `Deleted ${branch}: nothing is left that ${base} lacks.`,
    emptied: `${branch} has nothing left that ${base} lacks. It is checked out, so it is not deleted.`,
  };
  return lines(
    oneLine(said[status]),
    ...(rejected.length > 0
      ? ["A reviewer took these out, so they are rejected:", ...rejected.flatMap(describeOp)]
      : []),
    unpushed && "The remote's copy differs. `ace sync --pr` updates it.",
    pullRequest && pullRequest.status !== "empty" && describePublished(pullRequest),
  );
}
