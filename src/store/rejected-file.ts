import { readIdentity } from "../git/identity.js";
import type { Applied } from "../playbook/apply.js";
import type { Bullet } from "../playbook/bullet.js";
import { bulletTexts } from "../playbook/bullet-texts.js";
import type { Delta, Op } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import { fingerprinted, fingerprintText, isFingerprintText } from "../playbook/fingerprinted.js";
import { isRejection } from "../playbook/invert.js";
import { opsIn } from "../playbook/ops.js";
import { sharesWords } from "../text/fingerprint.js";
import { covers } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import { withLocalText } from "./local-bullets.js";
import { entryFor, isKeptEntry, readEntry } from "./rejection-entry.js";
import type { Snapshot } from "./snapshot.js";

export interface RejectOptions {
  /** The bullets to record by a fingerprint, even though the branch's history has their text. */
  forget?: ReadonlySet<string>;
}

/** Keeps the rejected file in step with the deltas that are applied to its playbook. */
export class RejectedFile {
  draft: Draft;
  /** New entries, which wait for their commit to say who made them. */
  private unsigned: { bullet: Bullet; why: string | null; kept: boolean }[] = [];
  /** The bullets behind new fingerprints, which wait for their commit to store them in this clone. */
  readonly withheld: Bullet[] = [];
  private textsInHistory: Set<string> | undefined;

  constructor(private readonly base: Snapshot) {
    this.draft = new Draft(base.rejected);
  }

  /**
   * Also takes on the rejection of a bullet that the playbook never had, or has lost already.
   * `recorded` has the ops as the commit may show them, which is with a fingerprint where the text
   * must not be spread.
   */
  follow(
    delta: Delta,
    { applied, refused }: Applied,
    playbook: Draft,
    { forget }: RejectOptions,
  ): Applied & { recorded: Op[] } {
    const why = delta.note ?? null;
    const forgotten = new Set(
      delta.ops.flatMap((op) =>
        isRejection(op) && (forget?.has(op.id) || isFingerprintText(op.bullet.text)) ? [op.id] : [],
      ),
    );
    const isNews = (op: Op): boolean => {
      if (!isRejection(op)) return false;
      const entry = this.draft.get(op.id);
      return !entry || (forgotten.has(op.id) && !isFingerprintText(entry.text));
    };
    const absent = new Set(refused.map(({ op }) => op).filter(isNews));
    const result = {
      applied: [...applied, ...absent],
      refused: refused.filter(({ op }) => !absent.has(op)),
    };
    const recorded = result.applied.map((op) =>
      isRejection(op) && (forgotten.has(op.id) || (absent.has(op) && !this.isInHistory(op.bullet)))
        ? { ...op, bullet: this.withhold(op.bullet) }
        : op,
    );
    for (const op of recorded) {
      if (isRejection(op)) this.enter(op.bullet, why ?? this.earlierReason(op.id), false);
      else if (op.op === "remove") this.draft.delete(op.id);
      else if (op.op === "add") this.lift(op.id, delta.kind === "edit" ? op.text : undefined);
    }
    for (const bullet of (delta.keeps ?? []).flatMap((id) => playbook.get(id) ?? [])) {
      if (!this.draft.get(bullet.id)) this.enter(bullet, why, true);
    }
    return { ...result, recorded };
  }

  hasUnsigned(): boolean {
    return this.unsigned.length > 0;
  }

  sign(author: string): void {
    const { name, date } = readIdentity(author);
    for (const { bullet, why, kept } of this.unsigned.splice(0)) {
      if (this.draft.get(bullet.id))
        this.draft.replace(entryFor(bullet, { by: name, on: date.slice(0, 10), why }, kept));
    }
  }

  toString(): string {
    return this.draft.toString();
  }

  /** A rejection repeats only a text that its branch's history has already. */
  private isInHistory({ text }: Bullet): boolean {
    this.textsInHistory ??= new Set(
      opsIn(this.base.history.changes)
        .flatMap(bulletTexts)
        .map((each) => each.text),
    );
    return this.textsInHistory.has(text);
  }

  private withhold(bullet: Bullet): Bullet {
    if (!isFingerprintText(bullet.text)) this.withheld.push(bullet);
    return fingerprinted(bullet);
  }

  /** An entry that loses its text keeps its reason, unless that repeats the text. */
  private earlierReason(id: string): string | null {
    const entry = this.draft.get(id);
    if (!entry || isKeptEntry(entry)) return null;
    const { why } = readEntry(entry);
    return why && !sharesWords(why, entry.text) ? why : null;
  }

  private enter(bullet: Bullet, why: string | null, kept: boolean): void {
    this.draft.replace(entryFor(bullet, { by: null, on: null, why }, kept));
    this.unsigned.push({ bullet, why, kept });
  }

  /** Restoring a bullet lifts its rejection, and so does a person's adding the same advice. */
  private lift(id: string, text: string | undefined): void {
    this.draft.delete(id);
    if (text === undefined) return;
    const [wording, fingerprint] = [wordingOf(text), fingerprintText(text)];
    for (const entry of withLocalText(this.draft.bullets(), this.base.local)) {
      const isSame = isFingerprintText(entry.text)
        ? entry.text === fingerprint
        : covers(wording, wordingOf(entry.text));
      if (isSame && !isKeptEntry(entry)) this.draft.delete(entry.id);
    }
  }
}
