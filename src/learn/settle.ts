import { type Survivors, survivorOf } from "../playbook/apply.js";
import {
  type Bullet,
  carryWords,
  hasFlag,
  isProven,
  isVotedDown,
  whyHidden,
} from "../playbook/bullet.js";
import type { BulletIndex } from "../playbook/bullet-index.js";
import type { Op } from "../playbook/delta.js";
import type { Draft } from "../playbook/draft.js";
import { newBulletId } from "../playbook/ids.js";
import { areOpposites, type PlacedText } from "../playbook/opposites.js";
import { addOp, updateOp, voteOp } from "../playbook/ops.js";
import { chooseSection, type SectionKind } from "../playbook/sections.js";
import { covers } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import type { Intent } from "./curate.js";
import type { Proposal } from "./job.js";
import { isByRules, type Lesson, type Refusal, type Vote } from "./lesson.js";
import { hashed } from "./observe/signature.js";
import { keyOf, type Origins } from "./patterns/origins.js";
import { rejectedOrigin, rejectionOf } from "./rejected.js";
import type { Instructions } from "./said-already.js";

/** The playbook as it is at the moment of committing. */
export interface Present {
  draft: Draft;
  index: BulletIndex;
  rejections: BulletIndex;
  survivors: Survivors;
  sections: readonly SectionKind[];
  /** The bullets on which this source has had its one say. */
  judged: ReadonlySet<string>;
  keepEvidence: boolean;
  margin: number;
  /** Whether only a person may take this bullet out of the prompt, or change it. */
  isPersons(bullet: Bullet): boolean;
  /** All of it will be reviewed, so no change needs holding. */
  isForReview: boolean;
  /** The bullets that a failure or a pattern has given before. */
  origins: Origins;
  instructions: Instructions;
}

export interface Settled {
  ops: Op[];
  refused: Refusal[];
  /** Why each held bullet is, by id. */
  held: Record<string, string>;
  /** For each bullet that has left the prompt, or would have, what happened. */
  notices: Record<string, string>;
}

/**
 * Turns a proposal into ops that fit the playbook now, which may have moved since the model saw it.
 */
export function settle(
  { intents, votes, had = [] }: Pick<Proposal, "intents" | "votes" | "had">,
  present: Present,
  /** The run's failures. Each is a lesson that recurs, if a bullet came from it. */
  met: readonly Lesson[] = [],
): Settled {
  const settlement = new Settlement(present, had);
  // A verdict outranks the vote that a repeated lesson implies. That the advised call worked does
  // not, if the run had to meet the failure first.
  const isWeak = ({ vote, basis }: Vote): boolean => vote === "helpful" && basis === "followed";
  for (const vote of votes) if (!isWeak(vote)) settlement.vote(vote);
  const retiresFirst = (a: Intent, b: Intent): number =>
    Number(b.action === "deprecate") - Number(a.action === "deprecate");
  for (const intent of intents.toSorted(retiresFirst)) settlement.follow(intent);
  for (const lesson of met) settlement.meet(lesson);
  for (const vote of votes.filter(isWeak)) settlement.vote(vote);
  return settlement.result;
}

function opposes({ text }: Lesson, bullet: Bullet): boolean {
  return areOpposites({ text, section: "", tags: [] }, bullet);
}

class Settlement {
  readonly result: Settled = { ops: [], refused: [], held: {}, notices: {} };
  private readonly added: Bullet[] = [];
  private readonly reworded: Bullet[] = [];
  /** The bullets whose present text the ops so far take out of the prompt. */
  private readonly outgoing = new Set<string>();
  private readonly judged: Set<string>;
  /** For the quote of each lesson that would retire a bullet which needs review, that bullet. */
  private readonly replaced = new Map<string, string>();

  constructor(
    private readonly present: Present,
    private readonly had: readonly string[],
  ) {
    this.judged = new Set([...present.judged].map((id) => this.live(id)?.id ?? id));
  }

  vote({ id, vote, basis, evidence }: Vote): void {
    const bullet = this.live(id);
    if (!bullet || this.judged.has(bullet.id)) return;
    this.judged.add(bullet.id);
    this.result.ops.push(voteOp(bullet.id, vote, this.quote(evidence), basis));
    const { margin, isPersons } = this.present;
    const after = { ...bullet, [vote]: bullet[vote] + 1 };
    if (whyHidden(bullet, margin) || !whyHidden(after, margin)) return;
    if (!isPersons(bullet)) this.outgoing.add(bullet.id);
    this.result.notices[bullet.id] = isPersons(bullet)
      ? "is voted down, and stays in the prompt until `ace review` decides"
      : "is voted down, and leaves the prompt";
  }

  follow(intent: Intent): void {
    const { lesson } = intent;
    const rejection =
      rejectionOf(lesson.text, this.present) ?? rejectedOrigin(lesson, this.present);
    if (rejection) {
      this.result.refused.push(rejection);
      return;
    }
    const bullet = intent.action === "add" ? undefined : this.live(intent.bullet.id);
    const edited = this.result.ops.some(({ op, id }) => op === "update" && id === bullet?.id);
    const editable = bullet && !edited && !hasFlag(bullet, "pinned") ? bullet : undefined;
    if (intent.action === "deprecate") {
      if (editable && this.needsReview(editable)) this.replaced.set(lesson.evidence, editable.id);
      else if (editable && !hasFlag(editable, "deprecated")) {
        this.update(editable, { flags: [...editable.flags, "deprecated"] }, lesson);
        this.result.notices[editable.id] = "is retired, and leaves the prompt";
      }
    } else if (intent.action === "duplicate" && bullet && !opposes(lesson, bullet))
      this.repeat(bullet, lesson);
    else if (intent.action === "update" && bullet?.text === intent.text)
      this.repeat(bullet, lesson);
    else if (intent.action === "update" && editable?.text === intent.bullet.text) {
      const reworded = { ...lesson, text: intent.text, section: editable.section };
      if (this.needsReview(editable)) this.hold(reworded, "rewords", editable.id);
      else if (this.opposite({ ...editable, text: intent.text }, editable.id))
        this.insert(reworded, [`rewords=${editable.id}`], editable.id);
      else this.update(editable, { text: intent.text, flags: this.revived(editable) }, lesson);
    } else if (this.replaced.has(lesson.evidence))
      this.hold(lesson, "replaces", this.replaced.get(lesson.evidence) ?? "");
    else this.add(lesson);
  }

  meet(failure: Lesson): void {
    const bullet = this.bulletFrom(failure);
    if (bullet && !this.judged.has(bullet.id) && !hasFlag(bullet, "held"))
      this.repeat(bullet, failure);
  }

  /** The bullet that the same failure gave, unless it has done harm, and another fix may do better. */
  private bulletFrom(lesson: Lesson): Bullet | undefined {
    const { origins, margin } = this.present;
    return origins
      .of(keyOf(lesson))
      .map(({ id }) => this.live(id))
      .findLast((bullet) => bullet && !isVotedDown(bullet, margin));
  }

  private needsReview(bullet: Bullet): boolean {
    const { isPersons, isForReview } = this.present;
    return !isForReview && (isPersons(bullet) || isProven(bullet));
  }

  /** Adds the lesson as held. Accepting it makes the change that its flag names. */
  private hold(lesson: Lesson, change: "rewords" | "replaces", id: string): void {
    const held = `it ${change} ${id}, which a person chose or which has proved itself`;
    const twin = this.present.index.covering(lesson.text);
    if (!twin || twin.id === id) this.insert({ ...lesson, held }, [`${change}=${id}`], id);
  }

  /** A retired bullet whose lesson comes up again goes to review. */
  private revived({ id, flags }: Bullet): string[] {
    if (!flags.includes("deprecated")) return flags;
    this.result.held[id] = "it was retired, and has come up again";
    return carryWords(flags, ["deprecated"], ["held"]);
  }

  private add(lesson: Lesson): void {
    const { index, instructions } = this.present;
    const wording = wordingOf(lesson.text);
    if (this.added.some(({ text }) => covers(wordingOf(text), wording))) return;
    const key = isByRules(lesson) && keyOf(lesson);
    if (key && this.result.ops.some((op) => op.op === "add" && keyOf(op) === key)) return;
    const alike = index.covering(lesson.text) ?? (key ? this.bulletFrom(lesson) : undefined);
    const twin = alike && !opposes(lesson, alike) ? alike : undefined;
    const file = twin ? undefined : instructions.fileSaying(lesson);
    if (twin) this.repeat(twin, lesson);
    else if (file)
      this.result.refused.push({ text: lesson.text, reason: `${file} says it already` });
    else this.insert(lesson);
  }

  /** A bullet that says the opposite, and is rendered once the ops so far have landed. */
  private opposite(advice: PlacedText, except?: string): Bullet | undefined {
    const { index, margin } = this.present;
    const rendered = [
      ...index.opposing(advice).filter((bullet) => !this.outgoing.has(bullet.id)),
      ...[...this.added, ...this.reworded].filter((bullet) => areOpposites(bullet, advice)),
    ].filter((bullet) => bullet.id !== except && !whyHidden(bullet, margin));
    return rendered.find((bullet) => hasFlag(bullet, "pinned")) ?? rendered[0];
  }

  /** `changed` is the bullet that `marks` ask to change. */
  private insert(lesson: Lesson, marks: string[] = [], changed?: string): void {
    const { draft, sections } = this.present;
    const { name, prefix } = chooseSection(lesson.section, sections);
    const opposite = this.opposite({ text: lesson.text, section: name, tags: [] }, changed);
    const clash = opposite && `it says the opposite of ${opposite.id}`;
    if (opposite && hasFlag(opposite, "pinned")) {
      this.result.refused.push({ text: lesson.text, reason: `${clash}, which is pinned` });
      return;
    }
    const held = [lesson.held, clash].filter(Boolean).join(", and ");
    const asks = opposite && marks.length === 0 ? [`replaces=${opposite.id}`] : marks;
    const isTaken = (id: string): boolean =>
      draft.get(id) !== undefined || this.added.some((bullet) => bullet.id === id);
    const id = newBulletId(prefix, lesson.text, isTaken);
    const bullet = {
      id,
      section: name,
      text: lesson.text,
      helpful: 0,
      harmful: 0,
      flags: held ? ["held", ...asks] : [],
      tags: [],
    };
    if (held) this.result.held[id] = held;
    this.added.push(bullet);
    const { signature, seen } = lesson;
    const kept = (key: string): string => (this.present.keepEvidence ? key : hashed(key));
    this.result.ops.push({
      ...addOp(bullet, this.quote(lesson.evidence)),
      ...(signature && { signature: kept(signature) }),
      ...(seen && { seen: { ...seen, key: kept(seen.key) } }),
    });
  }

  private repeat(bullet: Bullet, lesson: Lesson): void {
    const { id } = bullet;
    // The runs of a pattern have each had their own say.
    if (lesson.seen) return;
    // Whoever can only get a lesson held must not be able to promote one.
    if (lesson.held)
      this.result.refused.push({
        text: lesson.text,
        reason: `${id} says it already, and it casts no vote: ${lesson.held}`,
      });
    else if (!this.judged.has(id)) {
      // A run that had the bullet, and still met the failure, ignored it.
      if (this.had.includes(id)) this.judged.add(id);
      else this.vote({ id, vote: "helpful", basis: "recurred", evidence: lesson.evidence });
      this.update(bullet, { flags: this.revived(bullet) }, lesson);
    } else if (!this.result.ops.some(({ id }) => id === bullet.id)) {
      this.result.refused.push({
        text: lesson.text,
        reason: `this log has already counted for ${bullet.id}`,
      });
    }
  }

  private update(bullet: Bullet, change: Partial<Bullet>, lesson?: Lesson): void {
    const op = updateOp(bullet, { ...bullet, ...change }, this.quote(lesson?.evidence));
    if (op) this.result.ops.push(op);
    if (op?.text ?? op?.flags?.includes("deprecated")) this.outgoing.add(bullet.id);
    if (op?.text) this.reworded.push({ ...bullet, ...change });
  }

  private live(id: string): Bullet | undefined {
    return survivorOf(this.present.draft, id, this.present.survivors);
  }

  private quote(evidence: string | undefined): string | undefined {
    return this.present.keepEvidence ? evidence : undefined;
  }
}
