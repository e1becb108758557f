import { currentBranch, writable } from "../branches/target.js";
import { AceError } from "../errors.js";
import { survivorOf, whyUnwritable } from "../playbook/apply.js";
import {
  approvedFlags,
  type Bullet,
  carryWords,
  hasFlag,
  isVotedDown,
  uncontested,
} from "../playbook/bullet.js";
import { storableText } from "../playbook/bullet-line.js";
import type { Op } from "../playbook/delta.js";
import { newBulletId } from "../playbook/ids.js";
import { oppositesOf } from "../playbook/opposites.js";
import { addOp, updateOp, voteOp } from "../playbook/ops.js";
import {
  chooseSection,
  findSection,
  inventSection,
  sectionsOf,
  sectionTitle,
} from "../playbook/sections.js";
import { land } from "../store/land.js";
import { holdOp, mayHoldIn } from "../store/opposed-lessons.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import { type Setup, setUpIfMissing } from "../store/setup.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { folded } from "../text/plain.js";
import { findSensitive } from "../text/redact.js";
import { unknownBullet } from "./read.js";
import { resolveSettings } from "./settings.js";

export interface EditReport {
  bullet: Bullet;
  /** Empty when the playbook said this already. */
  ops: Op[];
  commit: string | null;
  setup: Setup | null;
  /** The bullets that say the opposite of an added one. Those that ace had learned are now `held`. */
  opposites?: Bullet[];
}

export interface AddRequest {
  section?: string;
  tags?: string[];
  pin?: boolean;
  dryRun?: boolean;
}

export async function add(
  store: Store,
  given: string,
  { section, tags = [], pin, dryRun }: AddRequest,
): Promise<EditReport> {
  const text = storableText(given);
  const marks = { flags: pin ? ["pinned"] : [], tags: [...new Set(tags)] };
  checkAdvice({ text, section, ...marks }, "added");
  const target = await currentBranch(store, { dryRun });
  const { setup } = target;
  return target.land(async (transaction) => {
    const { draft, base } = transaction;
    const kinds = sectionsOf(base.playbook, store.config.sections);
    const { name, prefix } = section
      ? (findSection(kinds, section) ?? inventSection(section))
      : chooseSection("", kinds);
    const twin = base.playbook.bullets.find((bullet) => folded(bullet.text) === folded(text));
    if (twin) {
      const wanted = {
        ...twin,
        section: section ? name : twin.section,
        flags: carryWords(
          hasFlag(twin, "held") ? approvedFlags(twin) : twin.flags,
          ["deprecated"],
          marks.flags,
        ),
        tags: carryWords(twin.tags, [], marks.tags),
      };
      return commitAdvice(transaction, wanted, updateOp(twin, wanted), setup);
    }
    const id = newBulletId(prefix, text, (each) => draft.get(each) !== undefined);
    const bullet = { id, section: name, text, helpful: 0, harmful: 0, ...marks };
    return commitAdvice(transaction, bullet, addOp(bullet), setup);
  });
}

export async function edit(
  store: Store,
  id: string,
  request: AddRequest & { text?: string },
): Promise<EditReport> {
  const { section, tags, pin, dryRun } = request;
  return land(store, await writable(store, { dryRun }), async (transaction) => {
    const bullet = transaction.draft.get(id);
    if (!bullet) throw unknownBullet(id, store.path);
    const kinds = sectionsOf(transaction.base.playbook, store.config.sections);
    const wanted = {
      ...bullet,
      text: storableText(request.text ?? bullet.text),
      flags: carryWords(bullet.flags, pin === false ? ["pinned"] : [], pin ? ["pinned"] : []),
      tags: tags ?? bullet.tags,
    };
    checkAdvice({ ...wanted, section }, "changed");
    if (section) wanted.section = (findSection(kinds, section) ?? inventSection(section)).name;
    return commitAdvice(transaction, wanted, updateOp(bullet, wanted), null);
  });
}

function checkAdvice(
  { text, section, flags, tags }: Pick<Bullet, "text" | "flags" | "tags"> & { section?: string },
  verb: string,
): void {
  const fault =
    section !== undefined && !sectionTitle(section)
      ? "the section has no name"
      : whyUnwritable({ text, flags, tags });
  if (fault) throw new AceError("usage", `The bullet cannot be ${verb}: ${fault}.`);
  if (
    findSensitive([text, section ?? "", ...tags].join("\n")).some(
      ({ label }) => label !== "email" && label !== "phone",
    )
  ) {
    throw new AceError(
      "bad-input",
      "The text seems to hold a secret or personal data, and Git would keep it for ever. Take it out.",
    );
  }
}

/** A person's word outranks a lesson that says the opposite, but not another person's bullet. */
async function commitAdvice(
  transaction: Transaction,
  bullet: Bullet,
  op: Op | null,
  setup: Setup | null,
): Promise<EditReport> {
  const { draft, base, margin } = transaction;
  const found = oppositesOf(bullet, draft.bullets(), margin);
  if (found.length === 0) return commitEdit(transaction, bullet.id, [op], setup);
  const holds = found.filter(mayHoldIn(base.history)).map((lesson) => holdOp(lesson, bullet));
  const report = await commitEdit(transaction, bullet.id, [op, ...holds], setup);
  return { ...report, opposites: found.map((each) => structuredClone(draft.get(each.id) ?? each)) };
}

export async function vote(
  store: Store,
  id: string,
  verdict: "helpful" | "harmful",
  { dryRun }: { dryRun?: boolean },
): Promise<EditReport> {
  const destination = await writable(store, { dryRun });
  const isInFile = readPlaybookFile(store.file, store.path)?.bullets.some(
    (bullet) => bullet.id === id,
  );
  // A vote for an id that is nowhere must not set up a playbook on its way to failing.
  const setup = isInFile ? await setUpIfMissing(store, destination) : null;
  return land(store, destination, async (transaction) => {
    const bullet = survivorOf(transaction.draft, id, transaction.survivors);
    if (bullet) {
      const { margin } = resolveSettings(store.config);
      // A person who votes against a contested bullet has decided the matter.
      const isSettled =
        verdict === "harmful" || !isVotedDown({ ...bullet, helpful: bullet.helpful + 1 }, margin);
      const ops = [
        voteOp(bullet.id, verdict, undefined, "person"),
        isSettled ? updateOp(bullet, { ...bullet, flags: uncontested(bullet) }) : null,
      ];
      return commitEdit(transaction, bullet.id, ops, setup);
    }
    if (!isInFile) throw unknownBullet(id, store.path);
    throw new AceError(
      "not-found",
      `${id} is only in your uncommitted edits. Commit ${store.path} first.`,
    );
  });
}

async function commitEdit(
  transaction: Transaction,
  id: string,
  ops: readonly (Op | null)[],
  setup: Setup | null,
): Promise<EditReport> {
  const { applied } = transaction.apply(
    transaction.newDelta(
      "edit",
      ops.filter((op) => op !== null),
    ),
  );
  return {
    bullet: structuredClone(transaction.draft.get(id) as Bullet),
    ops: applied,
    commit: await transaction.commit(),
    setup,
  };
}
