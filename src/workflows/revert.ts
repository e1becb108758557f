import { writable } from "../branches/target.js";
import { AceError } from "../errors.js";
import { resolveCommit } from "../git/refs.js";
import { git } from "../git/repository.js";
import { append } from "../lists.js";
import { ONLY_FINGERPRINT, survivorOf } from "../playbook/apply.js";
import { isId } from "../playbook/bullet.js";
import { bulletTexts } from "../playbook/bullet-texts.js";
import type { Op } from "../playbook/delta.js";
import {
  invertOps,
  isRejection,
  rejectOp,
  takeBack,
  withEarlierTexts,
} from "../playbook/invert.js";
import { addedBullet, addOp, opsIn, takenIds } from "../playbook/ops.js";
import type { Change } from "../store/history.js";
import { land } from "../store/land.js";
import { localBulletFor } from "../store/local-bullets.js";
import { addPatternNotes, withdrawnSources } from "../store/pattern-notes.js";
import { displacedEntries } from "../store/rejections.js";
import { findRemains, type Remains } from "../store/remains.js";
import { SensitiveBullets } from "../store/sensitive-bullets.js";
import { snapshotAt } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { unpushedBullets } from "../store/unpushed.js";
import { placeOf } from "./logs.js";
import { taughtBySource } from "./revert-source.js";
import { applyDecisions, openReview } from "./review/review.js";

export interface RevertOptions {
  why?: string;
  /** Record what is rejected by a fingerprint alone, and keep its text in this clone. */
  forget?: boolean;
  cwd: string;
  dryRun?: boolean;
}

/** A bullet's id, a commit or a delta's id; or a log's name or source id. */
export type RevertTarget = { target: string } | { source: string };

export interface RevertReport {
  ops: Op[];
  commits: string[];
  /** What could not be undone, or only in part, and why. */
  notes: string[];
  /** Where the text of each bullet that was recorded by its fingerprint can still be read. */
  remains: Remains[];
}

interface Undo {
  /** The change that it comes from, if history has it. */
  change: Change | undefined;
  ops: Op[];
}

/** Undoes by bullet, so it needs no merge driver however much has happened since. */
export async function revert(
  store: Store,
  what: RevertTarget,
  { why, forget, dryRun, cwd }: RevertOptions,
): Promise<RevertReport> {
  const destination = await writable(store, { dryRun });
  if (forget && "target" in what) {
    const report = await forgetPending(store, what.target, { why, dryRun });
    if (report) return report;
  }
  const commit = "target" in what ? await resolveCommit(store.repo, what.target) : null;
  // A merge commit stands for all that it brought in.
  const isMerge = commit && (await resolveCommit(store.repo, `${commit}^2`));
  const commits = isMerge
    ? (await git(store.repo, ["rev-list", `${commit}^..${commit}`])).split("\n")
    : commit
      ? [commit]
      : [];
  const done = await land(store, { ...destination, forgets: forget }, async (transaction) => {
    if (forget) transaction.rejected.putBack(displacedEntries(transaction.base));
    const { changes } = transaction.base.history;
    const log = "source" in what && { wanted: what.source, place: placeOf(cwd, what.source) };
    const taught = log ? taughtBySource(changes, log, withdrawnSources(store)) : undefined;
    const report: RevertReport = { ops: [], commits: [], notes: taught?.notes ?? [], remains: [] };
    const undos =
      "target" in what
        ? undoTarget(transaction, what.target, commits)
        : undoAll(taught?.changes ?? [], changes);
    const unpushed = await unpushedBullets(store, transaction.base);
    const sensitive = new SensitiveBullets(store.config.redact);
    const ops = opsIn(undos);
    const withSecrets = new Set(
      ops.flatMap(bulletTexts).flatMap((each) => (sensitive.has(each) ? [each.id] : [])),
    );
    const forgotten = new Set(
      ops
        .filter(isRejection)
        .map(({ id }) => id)
        .filter((id) => forget || unpushed.has(id) || withSecrets.has(id)),
    );
    for (const [at, undo] of undos.entries()) {
      apply(transaction, undo, { note: why, forgotten }, report);
      const made =
        undos[at + 1]?.change?.commit === undo.change?.commit && undo.change
          ? null
          : await transaction.commit();
      if (made) report.commits.push(made);
    }
    const withheld = [...forgotten, ...transaction.rejected.takeSensitiveIds()];
    return { report, withheld, sources: taught?.ids ?? [] };
  });
  if (!dryRun)
    addPatternNotes(
      store,
      done.sources.map((withdrawn) => ({ withdrawn })),
    );
  return { ...done.report, remains: await findRemains(store, new Set(done.withheld), { dryRun }) };
}

/** Rejects a lesson that is only on a review branch. Null if `id` names no such lesson. */
async function forgetPending(
  store: Store,
  id: string,
  { why, dryRun }: Pick<RevertOptions, "why" | "dryRun">,
): Promise<RevertReport | null> {
  const { history } = await snapshotAt(store, "HEAD");
  if (!isId(id) || opsIn(history.changes).some((op) => op.id === id)) return null;
  const review = await openReview(store, { dryRun });
  const item = review.items.find((each) => each.id === id);
  if (!item) return null;
  const { ops } = await applyDecisions(store, review, [{ item, verdict: "reject", why }], {
    dryRun,
  });
  const tip = dryRun ? null : await resolveCommit(store.repo, "HEAD");
  const remains = await findRemains(store, new Set([id]), { dryRun });
  return { ops, commits: tip ? [tip] : [], notes: [], remains };
}

function undoTarget(
  { base, draft, rejected }: Transaction,
  target: string,
  commits: readonly string[],
): Undo[] {
  const [commit] = commits;
  const { changes } = base.history;
  const added = changes.findLast(({ ops }) =>
    ops.some(({ op, id }) => op === "add" && id === target),
  );
  const bullet = draft.get(target);
  if (bullet) return [{ change: added, ops: [rejectOp(bullet)] }];
  const entry = rejected.draft.get(target);
  const gone = changes
    .flatMap(({ ops }) =>
      ops.flatMap((op) => (op.op === "merge" ? op.bullets : op.op === "remove" ? [op.bullet] : [])),
    )
    .findLast(({ id }) => id === target);
  // After a squash, only the rejected file may know the bullet.
  const known = gone ?? (entry && { ...entry, flags: [] });
  if (known) return [{ change: added, ops: [rejectOp(known)] }];
  const named = changes.filter(
    (change) => commits.includes(change.commit) || change.delta?.id === target,
  );
  if (named.length > 0) return undoAll(named, changes);
  const missing = commit
    ? `Commit ${commit.slice(0, 7)} made no change to this playbook on this branch`
    : `There is no ${isId(target) ? "bullet" : "bullet or commit"} ${target} on this branch`;
  throw new AceError(
    "not-found",
    `${missing}. \`ace log\` shows what can be reverted, and \`ace review\` what is pending.`,
  );
}

function undoAll(targets: readonly Change[], history: readonly Change[]): Undo[] {
  // Adding and removing can be done twice with no harm. Taking back a vote cannot.
  const votesAreUndone = (change: Change): boolean =>
    history.some((later) => {
      const undoesIt =
        later.revertsCommit === change.commit ||
        isRebasedRevert(later, change, history) ||
        (later.delta?.reverts === idOf(change) && later.ops.some(({ op }) => op === "vote"));
      return undoesIt && !votesAreUndone(later);
    });
  return targets.toReversed().map((change) => ({
    change,
    ops: invertOps(
      withEarlierTexts(change.ops, () => opsIn(history.slice(0, history.indexOf(change)))),
    ).filter(({ op }) => op !== "vote" || !votesAreUndone(change)),
  }));
}

/** After a rebase, `git revert`'s message names a commit that is gone. Its subject still tells. */
function isRebasedRevert(later: Change, change: Change, history: readonly Change[]): boolean {
  const isOrphan =
    later.revertsCommit !== undefined &&
    !history.some(({ commit }) => commit === later.revertsCommit);
  const isItsRevert = isOrphan && later.subject === `Revert "${change.subject}"`;
  return (
    isItsRevert &&
    history.slice(0, history.indexOf(later)).findLast(({ subject }) => subject === change.subject)
      ?.commit === change.commit
  );
}

function idOf({ delta, commit }: Change): string {
  return delta?.id ?? commit.slice(0, 12);
}

function apply(
  transaction: Transaction,
  { change, ops }: Undo,
  { note, forgotten }: { note: string | undefined; forgotten: ReadonlySet<string> },
  report: RevertReport,
): void {
  const { draft, survivors, base } = transaction;
  const possible = ops.flatMap((op): Op[] => {
    // To undo an edit would spell out both wordings of a bullet that is about to go.
    if (op.op === "update" && forgotten.has(op.id)) return [];
    const whole = op.op === "add" ? localBulletFor(addedBullet(op), base.local) : undefined;
    if (whole) return [addOp(whole)];
    const survivor =
      op.op === "remove" && !draft.get(op.id) ? survivorOf(draft, op.id, survivors) : undefined;
    if (!survivor || transaction.rejected.draft.get(op.id)) return [op];
    const merged = base.history.changes
      .flatMap((each) => each.ops.flatMap((other) => (other.op === "merge" ? other.bullets : [])))
      .findLast(({ id }) => id === op.id);
    report.notes.push(
      `${op.id} was merged into ${survivor.id}, which stays. Its votes are taken back from there, and it is rejected. \`ace revert ${survivor.id}\` removes the advice itself.`,
    );
    return [takeBack(survivor.id, merged ? [merged] : []), op];
  });
  const keeps = change?.delta?.kind === "refine" ? change.ops.flatMap(takenIds) : [];
  const more = {
    ...(change && { reverts: idOf(change) }),
    ...(keeps.length > 0 && { keeps }),
    note,
  };
  const { applied, refused } = transaction.apply(transaction.newDelta("revert", possible, more), {
    forget: forgotten,
  });
  append(report.ops, applied);
  for (const { op, reason } of refused) {
    if (op.op === "update" && reason !== "nothing to change")
      report.notes.push(`The edit of ${op.id} is not undone: ${reason}.`);
    else if (reason === ONLY_FINGERPRINT)
      report.notes.push(
        `${op.id} is not restored: ${reason}. Delete its entry in the rejected file, so that it can be learned again.`,
      );
  }
}
