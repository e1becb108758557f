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
import { scopeOf, withScope } from "../playbook/scope.js";
import { chooseSection, type SectionKind } from "../playbook/sections.js";
import { covers } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import type { Intent } from "./curate.js";
import type { Proposal } from "./job.js";
import { isByRules, type Lesson, type Refusal, type Vote } from "./lesson.js";
import { hashed } from "./observe/signature.js";
import { keyOf, type Origins } from "./patterns/origins.js";
import { rejectedOrigin, rejectionOf } from "./rejected.js";
import { givesSameAdvice, type Instructions } from "./said-already.js";
import {
  foldersBeyond,
  isForOtherPackages,
  isForSite,
  scopeFor,
  widenedScope,
} from "./scopes/site.js";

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
  hasPersonsScope(bullet: Bullet): boolean;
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
  /** The failure or the pattern that gave each of those, by id. */
  private readonly keys = new Map<string, string | undefined>();
  private readonly reworded: Bullet[] = [];
  /** The bullets whose present text the ops so far take out of the prompt. */
  private readonly outgoing = new Set<string>();
  private readonly judged: Set<string>;
  /** For the quote of each lesson that would retire a bullet which needs review, that bullet. */
  private readonly replaced = new Map<string, string>();
  /** For the quote of each lesson that retires a bullet, that bullet. */
  private readonly retired = new Map<string, Bullet>();
  /** The bullets whose scope the ops so far widen, as they will be. */
  private readonly widened = new Map<string, Bullet>();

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
    // What holds in one package is no reason to change another's bullet.
    if (bullet && intent.action !== "duplicate" && isForOtherPackages(bullet, lesson.site)) {
      if (intent.action === "update") this.add(lesson);
      return;
    }
    const edited = this.result.ops.some(({ op, id }) => op === "update" && id === bullet?.id);
    const editable = bullet && !edited && !hasFlag(bullet, "pinned") ? bullet : undefined;
    if (intent.action === "deprecate") {
      if (editable && this.needsReview(editable)) this.replaced.set(lesson.evidence, editable.id);
      else if (editable && !hasFlag(editable, "deprecated")) {
        this.update(editable, { flags: [...editable.flags, "deprecated"] }, lesson);
        this.retired.set(lesson.evidence, editable);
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
      else {
        this.update(editable, { text: intent.text, flags: this.revived(editable) }, lesson);
        this.widen({ ...editable, text: intent.text }, lesson);
      }
    } else if (this.replaced.has(lesson.evidence))
      this.hold(lesson, "replaces", this.replaced.get(lesson.evidence) ?? "");
    else this.add(lesson);
  }

  meet(failure: Lesson): void {
    const bullet = this.bulletFrom(failure);
    if (!bullet || hasFlag(bullet, "held")) return;
    // In another package the same failure may have had another fix, which has a bullet of its own.
    const isAnswered = [...this.keys.values()].includes(keyOf(failure));
    if (isAnswered && !isForSite(bullet, failure.site)) return;
    if (this.judged.has(bullet.id)) this.widen(bullet, failure);
    else this.repeat(bullet, failure);
  }

  /** The bullet that the same failure gave, unless it has done harm, and another fix may do better. */
  private bulletFrom(lesson: Lesson): Bullet | undefined {
    const { origins, margin } = this.present;
    const given = origins
      .of(keyOf(lesson))
      .flatMap(({ id }) => this.live(id) ?? [])
      .filter((bullet) => !isVotedDown(bullet, margin));
    return given.findLast((each) => isForSite(each, lesson.site)) ?? given.at(-1);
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
    const wording = wordingOf(lesson.text);
    const key = isByRules(lesson) && keyOf(lesson);
    // One failure may have one fix in this package, and another in that.
    const answers = (bullet: Bullet): boolean =>
      isForSite(bullet, lesson.site) || givesSameAdvice(bullet.text, lesson);
    const added = this.added.find(
      (bullet) =>
        covers(wordingOf(bullet.text), wording) ||
        (key && this.keys.get(bullet.id) === key && answers(bullet)),
    );
    if (added) {
      this.widen(added, lesson);
      return;
    }
    const alike = this.covering(lesson) ?? (key ? this.bulletFrom(lesson) : undefined);
    const twin = alike && !opposes(lesson, alike) && answers(alike) ? alike : undefined;
    const file = twin ? undefined : this.present.instructions.fileSaying(lesson);
    if (twin) this.repeat(twin, lesson);
    else if (file)
      this.result.refused.push({ text: lesson.text, reason: `${file} says it already` });
    else this.insert(lesson);
  }

  /** Of several that say it, the one for the lesson's own place. */
  private covering(lesson: Lesson): Bullet | undefined {
    const { index } = this.present;
    const isThere = (bullet: Bullet): boolean => isForSite(bullet, lesson.site);
    const first = index.covering(lesson.text);
    if (!first || isThere(first)) return first;
    return (
      index.nearest(first.text).find((each) => each.text === first.text && isThere(each)) ?? first
    );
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
  private insert(
    lesson: Lesson,
    marks: string[] = [],
    changed?: string,
    scope = this.scopeOfNew(lesson, changed),
  ): void {
    const { draft, sections } = this.present;
    const { name, prefix } = chooseSection(lesson.section, sections);
    const opposite = this.opposite(
      { text: lesson.text, section: name, tags: [], flags: withScope([], scope) },
      changed,
    );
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
      flags: withScope(held ? ["held", ...asks] : [], scope),
      tags: [],
    };
    if (held) this.result.held[id] = held;
    this.added.push(bullet);
    this.keys.set(id, keyOf(lesson));
    const { signature, seen } = lesson;
    const kept = (key: string): string => (this.present.keepEvidence ? key : hashed(key));
    this.result.ops.push({
      ...addOp(bullet, this.quote(lesson.evidence)),
      ...(signature && { signature: kept(signature) }),
      ...(seen && { seen: { ...seen, key: kept(seen.key) } }),
    });
  }

  /** A lesson that takes a bullet's place is for all the places that the bullet was for. */
  private scopeOfNew(lesson: Lesson, changed?: string): string[] {
    const old = changed ? this.live(changed) : this.retired.get(lesson.evidence);
    if (!old) return scopeFor(lesson.site);
    const beyond = foldersBeyond(old, lesson.site);
    return beyond.length > 0 ? widenedScope(scopeOf(old), beyond) : scopeOf(old);
  }

  /** A lesson that comes up outside its bullet's scope holds there too. */
  private widen(found: Bullet, lesson: Lesson): void {
    const { index, rejections, margin, hasPersonsScope, isForReview } = this.present;
    const bullet = this.widened.get(found.id) ?? found;
    const isNew = this.added.includes(found);
    if (isForSite(bullet, lesson.site)) return;
    if (lesson.held && !hasFlag(bullet, "held")) return;
    if (whyHidden(bullet, margin) === "harmful") return;
    const wording = wordingOf(bullet.text);
    const copies = [...index.nearest(bullet.text), ...this.added].filter(
      ({ id, text }) => id !== bullet.id && covers(wordingOf(text), wording),
    );
    const beyond = copies.reduce(
      (folders, copy) => foldersBeyond(copy, { folders }),
      foldersBeyond(bullet, lesson.site),
    );
    if (beyond.length === 0) return;
    const flags = withScope(bullet.flags, widenedScope(scopeOf(bullet), beyond));
    // A pattern comes up with every reading of its runs, and only a bullet's rejection is kept.
    const isReviewed = isForReview && !lesson.seen;
    const isPersons =
      hasFlag(bullet, "pinned") || (!isNew && !isReviewed && hasPersonsScope(bullet));
    if (!isPersons && !this.opposite({ ...bullet, flags }, bullet.id)) {
      this.update(bullet, { flags }, lesson);
      this.widened.set(bullet.id, { ...bullet, flags });
    } else if (!rejections.nearCopyOf(bullet.text)) {
      // A copy for the new places waits for review, and the bullet stays as it is.
      const held = `it has come up outside the scope of ${bullet.id}`;
      const { text, section } = bullet;
      this.insert({ ...lesson, text, section, held }, [], undefined, widenedScope([], beyond));
    }
  }

  private repeat(bullet: Bullet, lesson: Lesson): void {
    const { id } = bullet;
    this.widen(bullet, lesson);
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
