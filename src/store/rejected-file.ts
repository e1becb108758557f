import { readIdentity } from "../git/identity.js";
import type { Applied } from "../playbook/apply.js";
import type { Bullet } from "../playbook/bullet.js";
import { bulletTexts, withOutgoing } from "../playbook/bullet-texts.js";
import type { Delta, Op } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import { fingerprinted, fingerprintText, isFingerprintText } from "../playbook/fingerprinted.js";
import { isRejection } from "../playbook/invert.js";
import { opsIn } from "../playbook/ops.js";
import { covers } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import { withLocalText } from "./local-bullets.js";
import { entryFor, fingerprintedEntry, isKeptEntry, readEntry } from "./rejection-entry.js";
import type { SensitiveBullets } from "./sensitive-bullets.js";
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
  /** The ids of the bullets that were withheld for a secret or personal data. */
  private readonly sensitiveIds = new Set<string>();

  constructor(
    private readonly base: Snapshot,
    private readonly sensitive: SensitiveBullets,
  ) {
    this.draft = new Draft(base.rejected);
  }

  /**
   * Also takes on the rejection of a bullet that the playbook never had, or has lost already.
   * `recorded` is what the commit may show of the delta, which has a fingerprint where a text must
   * not be spread.
   */
  follow(
    delta: Delta,
    { applied, refused }: Applied,
    playbook: Draft,
    { forget }: RejectOptions,
  ): Applied & { recorded: Pick<Delta, "note" | "ops"> } {
    const forgotten = new Set(
      delta.ops.flatMap((op) =>
        isRejection(op) && (forget?.has(op.id) || isFingerprintText(op.bullet.text)) ? [op.id] : [],
      ),
    );
    const isNews = (op: Op): boolean => {
      if (!isRejection(op)) return false;
      const entry = this.draft.get(op.id);
      if (!entry) return true;
      if (forgotten.has(op.id)) return !isFingerprintText(entry.text);
      if (!this.sensitive.has(entry)) return false;
      forgotten.add(op.id);
      return true;
    };
    const absent = new Set(refused.map(({ op }) => op).filter(isNews));
    const done = [...applied, ...absent];

    const found: Bullet[] = [];
    const unlessSensitive = (bullet: Bullet): Bullet => {
      if (!this.sensitive.has(bullet)) return bullet;
      found.push(bullet);
      this.sensitiveIds.add(bullet.id);
      return this.withhold(bullet);
    };
    // Of all edits, only one that a person makes is the rejection of a wording.
    const isVerdict = ["edit", "revert", "review"].includes(delta.kind);
    const ops = done.map((given) => {
      if (given.op === "update" && !isVerdict) return given;
      const op = withOutgoing(given, unlessSensitive);
      return isRejection(op) &&
        (forgotten.has(op.id) || (absent.has(given) && !this.isInHistory(op.bullet)))
        ? { ...op, bullet: this.withhold(op.bullet) }
        : op;
    });
    const kept = (delta.keeps ?? []).flatMap((id) => playbook.get(id) ?? []).map(unlessSensitive);
    const note =
      delta.note && found.length > 0
        ? this.sensitive.redactedReason(delta.note, found)
        : delta.note;

    for (const op of ops) {
      if (isRejection(op)) this.enter(op.bullet, note ?? this.earlierReason(op.id), false);
      else if (op.op === "remove") this.draft.delete(op.id);
      else if (op.op === "add") this.lift(op.id, delta.kind === "edit" ? op.text : undefined);
    }
    for (const bullet of kept)
      if (!this.draft.get(bullet.id)) this.enter(bullet, note ?? null, true);
    return {
      applied: found.length > 0 ? done.map((op) => this.sensitive.redacted(op)) : done,
      refused: refused.filter(({ op }) => !absent.has(op)),
      recorded: { note, ops },
    };
  }

  /** Takes in entries that the file has lost. */
  putBack(entries: readonly Bullet[]): void {
    for (const entry of entries) {
      if (this.sensitive.has(entry)) {
        this.sensitiveIds.add(entry.id);
        this.withheld.push({ ...entry, flags: [] });
        this.draft.replace(fingerprintedEntry(entry));
      } else this.draft.replace(entry);
    }
  }

  /**
   * The bullets that were withheld for a secret or personal data since the last call. Whoever takes
   * them tells the user where their text still is.
   */
  takeSensitiveIds(): string[] {
    const ids = [...this.sensitiveIds];
    this.sensitiveIds.clear();
    return ids;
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

  private earlierReason(id: string): string | null {
    const entry = this.draft.get(id);
    if (!entry || isKeptEntry(entry)) return null;
    return readEntry(fingerprintedEntry(entry)).why;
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
