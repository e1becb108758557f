import type { Pushed } from "../../branches/outbox.js";
import type { Published } from "../../branches/publish.js";
import type { Op } from "../../playbook/delta.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { counted, oneLine } from "../../text/plain.js";
import type { Synced } from "../../workflows/sync.js";
import { describeOp } from "./ops.js";
import { lines } from "./style.js";

const NOT_PULLED =
  "They are pushed, and your own branch does not have them yet. `git pull` brings them.";

/** Lists every change to a text in full, however many there are, since others will read it. */
export function describeOutgoing(to: string, ops: readonly Op[]): string[] {
  const voted = new Set(ops.flatMap(({ op, id }) => (op === "vote" ? [id] : [])));
  return lines(
    oneLine(`Publishing to ${to}:`),
    ...ops.filter(({ op }) => op !== "vote").flatMap(describeOp),
    voted.size > 0 && `  Votes on ${counted(voted.size, "bullet")}.`,
  );
}

function hintsFor({ playbook }: { playbook: string }): HintOptions {
  return playbook === "default" ? {} : { playbook };
}

function describeKeptBack(published: Published): string[] {
  const { lessons, votes } = published.keptBack;
  const parts = lines(
    lessons > 0 && counted(lessons, "lesson"),
    votes > 0 && `votes on ${counted(votes, "bullet")}`,
  );
  if (parts.length === 0) return [];
  return [
    `Kept back ${parts.join(" and ")}, from hooks or from a branch that the remote deleted. ${hint("review --pr", hintsFor(published))} publishes what you accept.`,
  ];
}

export function describePushed({ to, commits, upToDate }: Pushed): string[] {
  return lines(
    oneLine(`Pushed ${counted(commits, "commit")} to ${to}.`),
    commits > 0 && !upToDate && NOT_PULLED,
  );
}

export function describePublished(published: Published): string[] {
  const { branch, base, status, url } = published;
  const at = url ? `: ${url}` : ".";
  const said = {
    opened: `Opened a pull request from ${branch} into ${base}${at}`,
    updated: `The pull request from ${branch} is up to date${at}`,
    link: `Pushed ${branch}. There is no \`gh\` here, so open a pull request into ${base} yourself${at}`,
    pushed: `Pushed ${branch}. ${hint("sync --pr", hintsFor(published))} opens a pull request for it.`,
    empty: `${branch} has nothing to propose.`,
  };
  return [oneLine(said[status]), ...describeKeptBack(published)];
}

export function describeSynced(synced: Synced, asked: HintOptions = {}): string[] {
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
    unpushed && `The remote's copy differs. ${hint("sync --pr", asked)} updates it.`,
    ...(pullRequest?.status === "empty" ? describeKeptBack(pullRequest) : []),
    ...(pullRequest && pullRequest.status !== "empty" ? describePublished(pullRequest) : []),
  );
}
