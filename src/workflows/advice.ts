import { AceError } from "../errors.js";
import { whyUnwritable } from "../playbook/apply.js";
import { type Bullet, carryWords, whyHidden } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { oppositesOf } from "../playbook/opposites.js";
import { updateOp } from "../playbook/ops.js";
import {
  chooseSection,
  findSection,
  inventSection,
  type SectionKind,
  sectionsOf,
  sectionTitle,
} from "../playbook/sections.js";
import { holdOp, mayHoldIn } from "../store/opposed-lessons.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { findSensitive } from "../text/redact.js";

/** The parts of a bullet that a person has typed. */
export interface TypedParts {
  text?: string;
  section?: string;
  tags?: string[];
  /** The globs, from the repository's root, that it is for. */
  paths?: string[];
}

/** People put an address or a number in their advice on purpose. */
export function holdsSecret(text: string): boolean {
  return findSensitive(text).some(({ label }) => label !== "email" && label !== "phone");
}

export function checkAdvice(
  { text, section, tags = [], paths = [] }: TypedParts,
  outcome: "added" | "changed",
): void {
  const fault =
    section !== undefined && !sectionTitle(section)
      ? "the section has no name"
      : whyUnwritable({ text: text ?? "as it was", flags: [], tags });
  if (fault) throw new AceError("usage", `The bullet cannot be ${outcome}: ${fault}.`);
  if (holdsSecret([text, section, ...tags, ...paths].join("\n")))
    throw new AceError(
      "bad-input",
      "The text seems to hold a secret or personal data, and Git would keep it for ever. Take it out.",
    );
}

export function sectionNamed({ config }: Store, { base }: Transaction, name = ""): SectionKind {
  const kinds = sectionsOf(base.playbook, config.sections);
  return name ? (findSection(kinds, name) ?? inventSection(name)) : chooseSection("", kinds);
}

/**
 * A person's word outranks a lesson that says the opposite, but not another person's bullet. Such a
 * lesson is held for review. A proposal is under review already, so there the lesson is retired:
 * to accept a held one would retire the person's bullet in turn.
 */
export function againstOpposites(
  { draft, base, margin }: Transaction,
  bullet: Bullet,
  isProposal: boolean,
): { opposites: Bullet[]; ops: (Op | null)[] } {
  const opposites = whyHidden(bullet, margin) ? [] : oppositesOf(bullet, draft.bullets(), margin);
  if (opposites.length === 0) return { opposites, ops: [] };
  const makeWay = (lesson: Bullet): Op | null =>
    isProposal
      ? updateOp(lesson, { ...lesson, flags: carryWords(lesson.flags, [], ["deprecated"]) })
      : holdOp(lesson, bullet);
  return { opposites, ops: opposites.filter(mayHoldIn(base.history)).map(makeWay) };
}
