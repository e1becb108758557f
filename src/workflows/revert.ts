import { branchAsItIs, writable } from "../branches/target.js";
import { AceError, isAceError } from "../errors.js";
import { resolveCommit } from "../git/refs.js";
import { append } from "../lists.js";
import { ONLY_FINGERPRINT, survivorOf } from "../playbook/apply.js";
import { isId } from "../playbook/bullet.js";
import { bulletTexts } from "../playbook/bullet-texts.js";
import type { Op } from "../playbook/delta.js";
import { isRejection, takeBack } from "../playbook/invert.js";
import { addedBullet, addOp, opsIn, takenIds } from "../playbook/ops.js";
import { localBulletFor } from "../store/local-bullets.js";
import { addPatternNotes, withdrawnSources } from "../store/pattern-notes.js";
import { displacedEntries } from "../store/rejections.js";
import { findRemains, type Remains } from "../store/remains.js";
import { SensitiveBullets } from "../store/sensitive-bullets.js";
import { snapshotAt } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { unpushedBullets } from "../store/unpushed.js";
import { type HintOptions, hint, hintOptions } from "../system/hint.js";
import { redactSecrets } from "../text/redact.js";
import {
  type ChangeOptions,
  type Delivered,
  deliver,
  isProposed,
  onlyPending,
  proposalTarget,
} from "./change-target.js";
import { placeOf } from "./logs.js";
import { inAnotherPlaybook } from "./other-playbook.js";
import { isFromSource, taughtBySource } from "./revert-source.js";
import {
  commitsNamed,
  idOf,
  type NamedCommits,
  type RevertTarget,
  type Undo,
  undoAll,
  undoTarget,
} from "./revert-target.js";
import { applyDecisions, openReview } from "./review/review.js";

export interface RevertOptions extends ChangeOptions {
  why?: string;
  /** Record what is rejected by a fingerprint alone, and keep its text in this clone. */
  forget?: boolean;
  cwd: string;
}

export interface RevertReport extends Delivered {
  ops: Op[];
  commits: string[];
  /** What could not be undone, or only in part, and why. */
  notes: string[];
  /** Where the text of each bullet that was recorded by its fingerprint can still be read. */
  remains: Remains[];
}

type Undone = Pick<RevertReport, "ops" | "commits" | "notes">;

/** Undoes by bullet, so it needs no merge driver however much has happened since. */
export async function revert(
  store: Store,
  what: RevertTarget,
  given: RevertOptions,
): Promise<RevertReport> {
  const options = { ...given, why: given.why && redactSecrets(given.why) };
  if (options.forget && "target" in what && !isProposed(options)) {
    const report = await forgetPending(store, what.target, options);
    if (report) return report;
  }
  const named = await commitsNamed(store, what);
  try {
    return await revertNamed(store, what, named, options);
  } catch (error) {
    if (!isAceError(error, "not-found") || isProposed(options)) throw error;
    throw (await whyOnlyPending(store, what, named)) ?? error;
  }
}

function whyOnlyPending(
  store: Store,
  what: RevertTarget,
  { commits, deltas }: NamedCommits,
): Promise<AceError | null> {
  if ("source" in what)
    return onlyPending(store, `What ${what.source} taught`, (change) =>
      isFromSource(change, what.source),
    );
  const { target } = what;
  return onlyPending(
    store,
    target,
    ({ commit, delta, ops }) =>
      commits.includes(commit) ||
      (delta !== null && [target, ...deltas].includes(delta.id)) ||
      ops.some(({ op, id }) => op === "add" && id === target),
  );
}

async function revertNamed(
  store: Store,
  what: RevertTarget,
  named: NamedCommits,
  options: RevertOptions,
): Promise<RevertReport> {
  const { why, forget, dryRun, cwd } = options;
  const [forReview, hints] = [isProposed(options), hintOptions(store, options)];
  const target = await (forReview
    ? proposalTarget(store, options)
    : branchAsItIs(store, { dryRun, forgets: forget }));
  const place = forReview ? target.name : "this branch";
  const done = await target.land(async (transaction) => {
    if (forget && !forReview) transaction.rejected.putBack(displacedEntries(transaction.base));
    const { changes } = transaction.base.history;
    const log = "source" in what && { wanted: what.source, place: placeOf(cwd, what.source) };
    const taught = log ? taughtBySource(changes, log, withdrawnSources(store), hints) : undefined;
    const report: Undone = { ops: [], commits: [], notes: taught?.notes ?? [] };
    const undos =
      "target" in what
        ? undoTarget(transaction, what.target, named)
        : undoAll(taught?.changes ?? [], changes);
    if (!undos) {
      const wanted = "target" in what ? what.target : "";
      throw (await inAnotherPlaybook(store, wanted)) ?? nothingNamed(wanted, named, place, hints);
    }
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
      apply(transaction, undo, { note: why, forgotten, forReview, hints }, report);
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
  const { commits, ...delivered } = await deliver(store, target, done.report.commits, options);
  return {
    ...done.report,
    commits: commits.filter((commit) => commit !== null),
    remains: await findRemains(store, new Set(done.withheld), { dryRun }),
    ...delivered,
  };
}

/** Rejects a lesson that is only on a review branch. Null if `id` names no such lesson. */
async function forgetPending(
  store: Store,
  id: string,
  { why, dryRun }: Pick<RevertOptions, "why" | "dryRun">,
): Promise<RevertReport | null> {
  await writable(store, { dryRun });
  const { history } = await snapshotAt(store, "HEAD");
  if (!isId(id) || opsIn(history.changes).some((op) => op.id === id)) return null;
  const review = await openReview(store, { dryRun });
  const item = review.items.find((each) => each.id === id);
  if (!item) return null;
  const { ops, branch } = await applyDecisions(store, review, [{ item, verdict: "reject", why }], {
    dryRun,
  });
  const tip = dryRun ? null : await resolveCommit(store.repo, "HEAD");
  const remains = await findRemains(store, new Set([id]), { dryRun });
  return { ops, commits: tip ? [tip] : [], notes: [], remains, branch, pullRequest: null };
}

function nothingNamed(
  target: string,
  { commits: [commit] }: NamedCommits,
  place: string,
  hints: HintOptions,
): AceError {
  const missing = commit
    ? `Commit ${commit.slice(0, 7)} made no change to this playbook on ${place}`
    : `There is no ${isId(target) ? "bullet" : "bullet or commit"} ${target} on ${place}`;
  return new AceError(
    "not-found",
    `${missing}. ${hint("log", hints)} shows what can be reverted, and ${hint("review", hints)} what is pending.`,
  );
}

function apply(
  transaction: Transaction,
  { change, ops }: Undo,
  {
    note,
    forgotten,
    forReview,
    hints,
  }: {
    note: string | undefined;
    forgotten: ReadonlySet<string>;
    forReview: boolean;
    hints: HintOptions;
  },
  report: Undone,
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
      `${op.id} was merged into ${survivor.id}, which stays. Its votes are taken back from there, and it is rejected. ${hint(`revert ${survivor.id}`, hints)} removes the advice itself.`,
    );
    return [takeBack(survivor.id, merged ? [merged] : []), op];
  });
  const keeps = change?.delta?.kind === "refine" ? change.ops.flatMap(takenIds) : [];
  const more = {
    ...(change && { reverts: idOf(change) }),
    ...(keeps.length > 0 && { keeps }),
    ...(forReview && { forReview }),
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
