import type { Config } from "../../config/schema.js";
import { append } from "../../lists.js";
import { type Bullet, hasFlag, isId, whyHidden } from "../../playbook/bullet.js";
import { storableText } from "../../playbook/bullet-line.js";
import type { Op } from "../../playbook/delta.js";
import { fingerprintText } from "../../playbook/fingerprinted.js";
import { newBulletId } from "../../playbook/ids.js";
import type { Foreign } from "../../playbook/import/foreign.js";
import { heldAgainst, OppositeIndex, renderedOf } from "../../playbook/opposites.js";
import { addOp } from "../../playbook/ops.js";
import {
  chooseSection,
  findSection,
  inventSection,
  type SectionKind,
  sectionsOf,
  sectionTitle,
} from "../../playbook/sections.js";
import { KnownWords } from "../../render/known-words.js";
import { rejectionsIn } from "../../store/rejections.js";
import type { Transaction } from "../../store/transaction.js";
import { shortHash } from "../../text/hash.js";
import { clip, oneLine } from "../../text/plain.js";
import { redact, redactSecrets } from "../../text/redact.js";

export interface Imported {
  file: string;
  format: Foreign["format"];
  added: number;
  /** Copies within the file, whose counters went to the first. */
  folded: number;
  /** Already in the playbook, or imported before. */
  known: number;
  rejected: number;
  /** Added under a new id, as their own was taken or in another style. */
  renamed: number;
  otherLines: number;
  /** Each is something that did not come in as it was. */
  problems: string[];
  commit: string | null;
}

const keyOf = (text: string): string => text.replace(/\s+/g, " ");

/** Adds what foreign playbooks have and this one lacks. */
export class Importer {
  private readonly kinds: SectionKind[];
  private readonly rejected: Set<string>;
  /** The id of the bullet with each text. One that was imported and later changed still counts. */
  private readonly ids = new Map<string, string>();
  /** The votes that each file has brought each bullet so far, so that none comes twice. */
  private readonly brought = new Map<string, [number, number]>();

  constructor(
    private readonly transaction: Transaction,
    config: Config,
  ) {
    const { base } = transaction;
    this.kinds = sectionsOf(base.playbook, config.sections);
    this.rejected = new Set(rejectionsIn(base).map(({ text }) => keyOf(text)));
    for (const { delta, ops } of base.history.changes)
      if (delta?.kind === "import") this.note(delta.source?.name ?? "", ops);
    for (const { id, text } of base.playbook.bullets) this.ids.set(keyOf(text), id);
  }

  async take(name: string, foreign: Foreign): Promise<Imported> {
    const { transaction } = this;
    const file = redact(name);
    const problems = foreign.problems.map(({ line, message }) => `line ${line}: ${message}`);
    const bullets = fold(foreign.bullets, problems);
    const counts = {
      added: 0,
      folded: foreign.bullets.length - bullets.length,
      known: 0,
      rejected: 0,
      renamed: 0,
    };
    const fresh: Bullet[] = [];
    const votes: Op[] = [];
    for (const bullet of bullets) {
      const id = this.ids.get(keyOf(bullet.text)) ?? this.renderedFrom(bullet);
      const isRejected = [bullet.text, fingerprintText(bullet.text)].some((text) =>
        this.rejected.has(keyOf(text)),
      );
      if (isRejected && !(id && transaction.draft.get(id))) counts.rejected++;
      else if (id === undefined) fresh.push(bullet);
      else {
        counts.known++;
        append(votes, this.moreVotes(file, id, bullet));
      }
    }
    const placed = this.withOppositesHeld(this.placed(fresh), problems);
    counts.renamed = placed.filter(({ id }, at) => fresh[at]?.id && fresh[at].id !== id).length;
    if (placed.length > 0)
      for (const title of foreign.sections)
        transaction.draft.addSection(this.sectionFor(title).name);
    const digest = shortHash(JSON.stringify(bullets));
    const source = {
      id: shortHash("import", digest),
      name: file,
      to: foreign.bullets.length,
      digest,
    };
    const { applied, refused } = transaction.apply(
      transaction.newDelta("import", [...placed.map((bullet) => addOp(bullet)), ...votes], {
        source,
      }),
    );
    this.note(file, applied);
    for (const { op, reason } of refused)
      if (op.op === "add")
        problems.push(`"${clip(oneLine(op.text), 40)}" is not imported: ${reason}`);
    counts.added = applied.filter(({ op }) => op === "add").length;
    return {
      file,
      format: foreign.format,
      ...counts,
      otherLines: foreign.otherLines,
      problems,
      commit: await transaction.commit(),
    };
  }

  /** A block has this playbook's own bullets, with their scopes stated and their markup made inert. */
  private renderedFrom({ id, text }: Bullet): string | undefined {
    const own = this.transaction.draft.get(id);
    return own && new KnownWords().add([own]).has(id, text) ? id : undefined;
  }

  private note(file: string, ops: readonly Op[]): void {
    for (const op of ops) {
      if (op.op === "add") this.ids.set(keyOf(op.text), op.id);
      if (op.op !== "add" && op.op !== "vote") continue;
      const [helpful, harmful] = this.brought.get(`${file} ${op.id}`) ?? [0, 0];
      this.brought.set(`${file} ${op.id}`, [
        helpful + (op.helpful ?? 0),
        harmful + (op.harmful ?? 0),
      ]);
    }
  }

  /** Another playbook's votes for the same advice add to ours. Under the same id, they are ours. */
  private moreVotes(file: string, id: string, bullet: Bullet): Op[] {
    const [helpfulSoFar, harmfulSoFar] = this.brought.get(`${file} ${id}`) ?? [0, 0];
    const [helpful, harmful] = [
      Math.max(0, bullet.helpful - helpfulSoFar),
      Math.max(0, bullet.harmful - harmfulSoFar),
    ];
    return bullet.id !== id && helpful + harmful > 0 ? [{ op: "vote", id, helpful, harmful }] : [];
  }

  private placed(bullets: readonly Bullet[]): Bullet[] {
    const { draft, rejected, survivors } = this.transaction;
    const given = new Set<string>();
    const isTaken = (id: string): boolean =>
      given.has(id) || survivors.has(id) || Boolean(draft.get(id) ?? rejected.draft.get(id));
    return bullets.map((bullet) => {
      const { name, prefix } = this.sectionFor(bullet.section);
      const own = isId(bullet.id);
      const id =
        own && !isTaken(bullet.id)
          ? bullet.id
          : newBulletId(own ? bullet.id.replace(/-\d+$/, "") : prefix, bullet.text, isTaken);
      given.add(id);
      return { ...bullet, id, section: name };
    });
  }

  private withOppositesHeld(bullets: readonly Bullet[], problems: string[]): Bullet[] {
    const { draft, margin } = this.transaction;
    const rendered = new OppositeIndex(renderedOf(draft.bullets(), margin));
    return bullets.map((bullet) => {
      if (whyHidden(bullet, margin)) return bullet;
      const [opposite] = rendered.eachOpposing(bullet);
      const clash = `${bullet.id} says the opposite of ${opposite?.id}`;
      if (opposite && !hasFlag(bullet, "pinned")) {
        problems.push(`${clash}, so it is held until \`ace review\` decides`);
        return { ...bullet, flags: heldAgainst(bullet.flags, opposite) };
      }
      if (opposite) problems.push(`${clash}, and is pinned, so both are rendered`);
      rendered.add(bullet);
      return bullet;
    });
  }

  private sectionFor(title: string): SectionKind {
    return sectionTitle(title)
      ? (findSection(this.kinds, title) ?? inventSection(title))
      : chooseSection("", this.kinds);
  }
}

/** Exact duplicates become one bullet, with their counters summed. */
function fold(bullets: readonly Bullet[], problems: string[]): Bullet[] {
  const folded = new Map<string, Bullet>();
  for (const bullet of bullets) {
    const given = storableText(bullet.text);
    const text = redactSecrets(given);
    if (text !== given) problems.push(`a secret in "${clip(oneLine(text), 40)}" is redacted`);
    const first = folded.get(keyOf(text));
    if (!first) folded.set(keyOf(text), { ...bullet, text });
    else
      Object.assign(first, {
        helpful: first.helpful + bullet.helpful,
        harmful: first.harmful + bullet.harmful,
        tags: [...new Set([...first.tags, ...bullet.tags])],
      });
  }
  return [...folded.values()];
}
