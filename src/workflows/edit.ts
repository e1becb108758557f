import { branchAsItIs, currentBranch, type Target } from "../branches/target.js";
import { AceError } from "../errors.js";
import { survivorOf } from "../playbook/apply.js";
import {
  approvedFlags,
  type Bullet,
  carryWords,
  hasFlag,
  isVotedDown,
  uncontested,
  whyHidden,
} from "../playbook/bullet.js";
import { storableText } from "../playbook/bullet-line.js";
import type { Op } from "../playbook/delta.js";
import { newBulletId } from "../playbook/ids.js";
import { addOp, updateOp, voteOp } from "../playbook/ops.js";
import { scopeOf, withScope } from "../playbook/scope.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import { findRemains, type Remains } from "../store/remains.js";
import type { Setup } from "../store/setup.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { hint, hintOptions } from "../system/hint.js";
import { folded } from "../text/plain.js";
import {
  againstOpposites,
  checkAdvice,
  holdsSecret,
  sectionNamed,
  type TypedParts,
} from "./advice.js";
import {
  type ChangeOptions,
  type Delivered,
  deliver,
  isProposed,
  onlyPending,
  proposalTarget,
} from "./change-target.js";
import { givenScope, warnOfUnmatched } from "./given-scope.js";
import { inAnotherPlaybook } from "./other-playbook.js";
import { resolveSettings } from "./settings.js";

export interface EditReport extends Delivered {
  bullet: Bullet;
  /** Empty when the playbook said this already. */
  ops: Op[];
  commit: string | null;
  setup: Setup | null;
  /**
   * The bullets that say the opposite of this one. Those that ace had learned are now `held` or, on
   * a review branch, `deprecated`.
   */
  opposites?: Bullet[];
  /** Why the bullet stays out of the prompt, if it does. */
  hidden?: NonNullable<ReturnType<typeof whyHidden>>;
  /** Where a secret that an edit took out can still be read. */
  remains?: Remains[];
}

export interface AddRequest extends Omit<TypedParts, "text">, ChangeOptions {
  pin?: boolean;
  /** Where `paths` that start with `.` or `..` are read from. The root by default. */
  cwd?: string;
}

/** Each part that is given takes the place of the bullet's own. */
export interface EditRequest extends TypedParts, AddRequest {
  /** Is given the present text, and gives the new one, or null to change nothing. */
  reword?(text: string): Promise<string | null>;
}

/** What a command does to one bullet. */
interface BulletEdit {
  id: string;
  ops: (Op | null)[];
  opposites?: Bullet[];
}

export async function add(store: Store, given: string, request: AddRequest): Promise<EditReport> {
  const { section, pin, dryRun } = request;
  const [text, tags] = [storableText(given), [...new Set(request.tags)]];
  const paths = givenScope(store, request.paths ?? [], request.cwd);
  checkAdvice({ text, section, tags, paths }, "added");
  await warnOfUnmatched(store, paths, request.cwd);
  const pinned = pin ? ["pinned"] : [];
  const target = await (isProposed(request)
    ? proposalTarget(store, request)
    : currentBranch(store, { dryRun }));
  return commitEdit(store, target, request, (transaction) => {
    const { name, prefix } = sectionNamed(store, transaction, section);
    const twin = twinOf(transaction, text);
    if (twin) {
      const approved = hasFlag(twin, "held") ? approvedFlags(twin) : twin.flags;
      const flags = carryWords(approved, ["deprecated"], pinned);
      const wanted = {
        ...twin,
        section: section ? name : twin.section,
        flags: paths.length > 0 ? withScope(flags, [...scopeOf(twin), ...paths]) : flags,
        tags: carryWords(twin.tags, [], tags),
      };
      return advise(transaction, wanted, updateOp(twin, wanted), request);
    }
    const id = newBulletId(prefix, text, (each) => transaction.draft.get(each) !== undefined);
    const flags = withScope(pinned, paths);
    const bullet = { id, section: name, text, helpful: 0, harmful: 0, flags, tags };
    return advise(transaction, bullet, addOp(bullet), request);
  });
}

export async function edit(store: Store, id: string, request: EditRequest): Promise<EditReport> {
  const { section, pin, reword } = request;
  const tags = request.tags && [...new Set(request.tags)];
  const paths = request.paths && givenScope(store, request.paths, request.cwd);
  let text = request.text === undefined ? undefined : storableText(request.text);
  checkAdvice({ text, section, tags, paths }, "changed");
  const target = await targetWith(store, id, request);
  // The lock is not held while a person types.
  const shown = (await target.read()).playbook.bullets.find((bullet) => bullet.id === id);
  if (!shown) throw await missingBullet(store, target, id, request);
  await warnOfUnmatched(store, paths ?? [], request.cwd);
  if (isProposed(request)) await refuseToSpread(store, shown, request);
  if (reword) {
    text = storableText((await reword(shown.text)) ?? shown.text);
    if (text === shown.text) {
      const { name: branch, setup } = target;
      return { bullet: shown, ops: [], commit: null, setup, branch, pullRequest: null };
    }
    checkAdvice({ text }, "changed");
  }
  return commitEdit(store, target, request, (transaction) => {
    const bullet = transaction.draft.get(id);
    if (bullet?.text !== shown.text)
      throw new AceError("repository-busy", `${id} was changed meanwhile. Edit it again.`);
    const twin = text !== undefined && text !== bullet.text && twinOf(transaction, text, id);
    if (twin)
      throw new AceError(
        "usage",
        `${twin.id} says this already. Word it otherwise, or take ${id} out with ${hint(`revert ${id}`, hintOptions(store, request))}.`,
      );
    // To pin a bullet is to put it in the prompt, whatever kept it out.
    const flags = pin
      ? carryWords(approvedFlags(bullet), ["deprecated"], ["pinned"])
      : carryWords(bullet.flags, pin === false ? ["pinned"] : [], []);
    const wanted = {
      ...bullet,
      text: text ?? bullet.text,
      section: section ? sectionNamed(store, transaction, section).name : bullet.section,
      flags: paths ? withScope(flags, paths) : flags,
      tags: tags ?? bullet.tags,
    };
    const op = updateOp(bullet, wanted);
    return op ? advise(transaction, wanted, op, request) : { id, ops: [] };
  });
}

export async function vote(
  store: Store,
  id: string,
  verdict: "helpful" | "harmful",
  options: ChangeOptions,
): Promise<EditReport> {
  const target = await targetWith(store, id, options);
  return commitEdit(store, target, options, async ({ draft, survivors }) => {
    const bullet = survivorOf(draft, id, survivors);
    if (!bullet) throw await missingBullet(store, target, id, options);
    const { margin } = resolveSettings(store.config);
    // A person who votes against a contested bullet has decided the matter.
    const isSettled =
      verdict === "harmful" || !isVotedDown({ ...bullet, helpful: bullet.helpful + 1 }, margin);
    const ops = [
      voteOp(bullet.id, verdict, undefined, "person"),
      isSettled ? updateOp(bullet, { ...bullet, flags: uncontested(bullet) }) : null,
    ];
    return { id: bullet.id, ops };
  });
}

function twinOf({ base }: Transaction, text: string, except?: string): Bullet | undefined {
  const wanted = folded(text);
  return base.playbook.bullets.find((each) => each.id !== except && folded(each.text) === wanted);
}

function advise(
  transaction: Transaction,
  bullet: Bullet,
  op: Op | null,
  options: ChangeOptions,
): BulletEdit {
  const { opposites, ops } = againstOpposites(transaction, bullet, isProposed(options));
  return { id: bullet.id, ops: [op, ...ops], opposites };
}

function isInFile({ file, path }: Store, id: string): boolean {
  return readPlaybookFile(file, path)?.bullets.some((bullet) => bullet.id === id) ?? false;
}

/** A command on an id that is nowhere must not set up a playbook on its way to failing. */
function targetWith(store: Store, id: string, options: ChangeOptions): Promise<Target> {
  if (isProposed(options)) return proposalTarget(store, options);
  return (isInFile(store, id) ? currentBranch : branchAsItIs)(store, { dryRun: options.dryRun });
}

async function missingBullet(
  store: Store,
  target: Target,
  id: string,
  options: ChangeOptions,
): Promise<AceError> {
  const missing = (message: string): AceError => new AceError("not-found", message, { id });
  if (isInFile(store, id))
    return missing(
      isProposed(options)
        ? `${id} is in your ${store.path}, but not on ${target.name}. Either its removal is proposed or merged, or the branch that this one starts from does not have it yet.`
        : `${id} is only in your uncommitted edits. Commit ${store.path} first.`,
    );
  const pending = isProposed(options)
    ? null
    : await onlyPending(store, id, ({ ops }) => ops.some((op) => op.op === "add" && op.id === id));
  return (
    pending ??
    (await inAnotherPlaybook(store, id)) ??
    missing(
      `There is no bullet ${id} in ${store.path}. ${hint("list", hintOptions(store))} shows the ids.`,
    )
  );
}

/** An edit is a later commit, so it would be pushed together with the one that has the secret. */
async function refuseToSpread(store: Store, bullet: Bullet, options: ChangeOptions): Promise<void> {
  const { id, text } = bullet;
  if (!holdsSecret(text)) return;
  const addsIt = (op: Op): boolean => op.op === "add" && op.id === id;
  if (!(await onlyPending(store, id, ({ ops }) => ops.some(addsIt)))) return;
  const revert = hint(`revert ${id}`, hintOptions(store, options));
  throw new AceError(
    "bad-input",
    `${id} is pending and seems to hold a secret, which an edit would leave in its first commit. Take it out with ${revert}, and add it again without the secret.`,
  );
}

async function commitEdit(
  store: Store,
  target: Target,
  options: ChangeOptions,
  plan: (transaction: Transaction) => BulletEdit | Promise<BulletEdit>,
): Promise<EditReport> {
  const { withheld, ...done } = await target.land(async (transaction) => {
    const { id, ops, opposites = [] } = await plan(transaction);
    const wanted = ops.filter((op) => op !== null);
    const { applied } = transaction.apply(transaction.newDelta("edit", wanted));
    const now = (each: string): Bullet => structuredClone(transaction.draft.get(each) as Bullet);
    const hidden = whyHidden(now(id), transaction.margin);
    return {
      bullet: now(id),
      ops: applied,
      commit: await transaction.commit(),
      setup: target.setup,
      ...(opposites.length > 0 && { opposites: opposites.map((each) => now(each.id)) }),
      ...(hidden && { hidden }),
      withheld: transaction.rejected.takeSensitiveIds(),
    };
  });
  const { commits, ...delivered } = await deliver(store, target, [done.commit], options);
  const remains = await findRemains(store, new Set(withheld), options);
  return {
    ...done,
    commit: commits[0] ?? null,
    ...delivered,
    ...(remains.length > 0 && { remains }),
  };
}
