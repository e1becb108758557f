import { type Survivors, survivorOf } from "../playbook/apply.js";
import { type Bullet, hasFlag } from "../playbook/bullet.js";
import type { BulletIndex } from "../playbook/bullet-index.js";
import type { Op } from "../playbook/delta.js";
import type { Draft } from "../playbook/draft.js";
import { newBulletId } from "../playbook/ids.js";
import { addOp, updateOp, voteOp } from "../playbook/ops.js";
import { chooseSection, type SectionKind } from "../playbook/sections.js";
import { covers } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import type { Intent } from "./curate.js";
import type { Proposal } from "./job.js";
import type { Lesson, Refusal, Vote } from "./lesson.js";
import { rejectionOf } from "./rejected.js";

/** The playbook as it is at the moment of committing. */
interface Present {
  draft: Draft;
  index: BulletIndex;
  rejections: BulletIndex;
  survivors: Survivors;
  sections: readonly SectionKind[];
  /** The bullets on which this source has had its one say. */
  judged: ReadonlySet<string>;
  keepEvidence: boolean;
}

export interface Settled {
  ops: Op[];
  refused: Refusal[];
  /** Why each held bullet is, by id. */
  held: Record<string, string>;
}

/**
 * Turns a proposal into ops that fit the playbook now, which may have moved since the model saw it.
 */
export function settle({ intents, votes }: Proposal, present: Present): Settled {
  const settlement = new Settlement(present);
  // A verdict on a bullet outranks the vote that a duplicate lesson implies.
  for (const { id, vote, evidence } of votes) settlement.vote(id, vote, evidence);
  for (const intent of intents) settlement.follow(intent);
  return settlement.result;
}

class Settlement {
  readonly result: Settled = { ops: [], refused: [], held: {} };
  private readonly added: Bullet[] = [];
  private readonly judged: Set<string>;

  constructor(private readonly present: Present) {
    this.judged = new Set([...present.judged].map((id) => this.live(id)?.id ?? id));
  }

  vote(id: string, vote: Vote["vote"], evidence?: string): void {
    const bullet = this.live(id);
    if (!bullet || this.judged.has(bullet.id)) return;
    this.judged.add(bullet.id);
    this.result.ops.push(voteOp(bullet.id, vote, this.quote(evidence)));
  }

  follow(intent: Intent): void {
    const { lesson } = intent;
    const rejection = rejectionOf(lesson.text, this.present);
    if (rejection) {
      this.result.refused.push(rejection);
      return;
    }
    const bullet = intent.action === "add" ? undefined : this.live(intent.bullet.id);
    const edited = this.result.ops.some(({ op, id }) => op === "update" && id === bullet?.id);
    const editable = bullet && !edited && !hasFlag(bullet, "pinned") ? bullet : undefined;
    if (intent.action === "deprecate") {
      if (editable)
        this.update(editable, { flags: [...new Set([...editable.flags, "deprecated"])] }, lesson);
    } else if (intent.action === "duplicate" && bullet) this.repeat(bullet, lesson);
    else if (intent.action === "update" && bullet?.text === intent.text)
      this.repeat(bullet, lesson);
    else if (intent.action === "update" && editable?.text === intent.bullet.text) {
      this.update(editable, { text: intent.text }, lesson);
    } else this.add(lesson);
  }

  private add(lesson: Lesson): void {
    const { draft, index, sections } = this.present;
    const wording = wordingOf(lesson.text);
    if (this.added.some(({ text }) => covers(wordingOf(text), wording))) return;
    const twin = index.covering(lesson.text);
    if (twin) {
      this.repeat(twin, lesson);
      return;
    }
    const { name, prefix } = chooseSection(lesson.section, sections);
    const isTaken = (id: string): boolean =>
      draft.get(id) !== undefined || this.added.some((bullet) => bullet.id === id);
    const id = newBulletId(prefix, lesson.text, isTaken);
    const bullet = {
      id,
      section: name,
      text: lesson.text,
      helpful: 0,
      harmful: 0,
      flags: lesson.held ? ["held"] : [],
      tags: [],
    };
    if (lesson.held) this.result.held[id] = lesson.held;
    this.added.push(bullet);
    this.result.ops.push(addOp(bullet, this.quote(lesson.evidence)));
  }

  private repeat(bullet: Bullet, lesson: Lesson): void {
    if (!this.judged.has(bullet.id)) this.vote(bullet.id, "helpful", lesson.evidence);
    else if (!this.result.ops.some(({ id }) => id === bullet.id)) {
      this.result.refused.push({
        text: lesson.text,
        reason: `this log has already counted for ${bullet.id}`,
      });
    }
  }

  private update(bullet: Bullet, change: Partial<Bullet>, lesson: Lesson): void {
    const op = updateOp(bullet, { ...bullet, ...change }, this.quote(lesson.evidence));
    if (op) this.result.ops.push(op);
  }

  private live(id: string): Bullet | undefined {
    return survivorOf(this.present.draft, id, this.present.survivors);
  }

  private quote(evidence: string | undefined): string | undefined {
    return this.present.keepEvidence ? evidence : undefined;
  }
}
