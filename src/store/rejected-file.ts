import { readIdentity } from "../git/identity.js";
import type { Applied } from "../playbook/apply.js";
import type { Bullet } from "../playbook/bullet.js";
import type { Delta, Op } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { covers } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import { entryFor, isKeptEntry } from "./rejection-entry.js";

/** Keeps the rejected file in step with the deltas that are applied to its playbook. */
export class RejectedFile {
  draft: Draft;
  /** New entries, which wait for their commit to say who made them. */
  private unsigned: { bullet: Bullet; why: string | null; kept: boolean }[] = [];

  constructor(playbook: ParsedPlaybook) {
    this.draft = new Draft(playbook);
  }

  /** Also takes on the rejection of a bullet that the playbook never had, or has lost already. */
  follow(delta: Delta, { applied, refused }: Applied, playbook: Draft): Applied {
    const why = delta.note ?? null;
    const isNews = (op: Op): boolean =>
      op.op === "remove" && op.reason === "reject" && !this.draft.get(op.id);
    const result = {
      applied: [...applied, ...refused.map(({ op }) => op).filter(isNews)],
      refused: refused.filter(({ op }) => !isNews(op)),
    };
    for (const op of result.applied) {
      if (op.op === "remove" && op.reason === "reject") this.enter(op.bullet, why, false);
      else if (op.op === "remove") this.draft.delete(op.id);
      else if (op.op === "add") this.lift(op.id, delta.kind === "edit" ? op.text : undefined);
    }
    for (const bullet of (delta.keeps ?? []).flatMap((id) => playbook.get(id) ?? [])) {
      if (!this.draft.get(bullet.id)) this.enter(bullet, why, true);
    }
    return result;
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

  private enter(bullet: Bullet, why: string | null, kept: boolean): void {
    this.draft.replace(entryFor(bullet, { by: null, on: null, why }, kept));
    this.unsigned.push({ bullet, why, kept });
  }

  /** Restoring a bullet lifts its rejection, and so does a person's adding the same advice. */
  private lift(id: string, text: string | undefined): void {
    this.draft.delete(id);
    if (text === undefined) return;
    const wording = wordingOf(text);
    for (const entry of this.draft.bullets()) {
      if (!isKeptEntry(entry) && covers(wording, wordingOf(entry.text)))
        this.draft.delete(entry.id);
    }
  }
}
