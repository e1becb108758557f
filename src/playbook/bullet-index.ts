import { isSameFix } from "../text/same-fix.js";
import { SearchIndex } from "../text/search.js";
import { covers, isNearCopy } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import type { Bullet } from "./bullet.js";
import { OppositeIndex, type PlacedText } from "./opposites.js";

const CANDIDATES = 8;

interface IndexedBullet {
  bullet: Bullet;
}

/** Finds bullets by what they say. A text is indexed once, and only when a search needs it. */
export class BulletIndex {
  private readonly index = new SearchIndex<IndexedBullet>();
  private entries = new Map<string, IndexedBullet>();
  private unindexed: IndexedBullet[] = [];
  private opposites: OppositeIndex<Bullet> | undefined;

  constructor(bullets: Iterable<Bullet> = []) {
    this.reset(bullets);
  }

  /** From now on it holds these bullets and no others. */
  reset(bullets: Iterable<Bullet>): void {
    const earlier = this.entries;
    this.entries = new Map();
    for (const bullet of bullets) this.keep(bullet, earlier.get(bullet.id));
  }

  put(bullet: Bullet): void {
    this.keep(bullet, this.entries.get(bullet.id));
  }

  get(id: string): Bullet | undefined {
    return this.entries.get(id)?.bullet;
  }

  drop(id: string): void {
    this.entries.delete(id);
  }

  nearest(text: string, limit = CANDIDATES): Bullet[] {
    for (const entry of this.unindexed) this.index.add(entry, entry.bullet.text);
    this.unindexed = [];
    const isCurrent = (entry: IndexedBullet): boolean =>
      this.entries.get(entry.bullet.id) === entry;
    return this.index.search(text, limit, isCurrent).map(({ bullet }) => bullet);
  }

  /** A bullet that already says all that this text does. */
  covering(text: string): Bullet | undefined {
    const wording = wordingOf(text);
    return this.nearest(text).find(
      (bullet) => covers(wordingOf(bullet.text), wording) || isSameFix(bullet.text, text),
    );
  }

  /** A bullet that this text repeats, more or less. */
  nearCopyOf(text: string): Bullet | undefined {
    const wording = wordingOf(text);
    return this.nearest(text).find(
      (bullet) => isNearCopy(wordingOf(bullet.text), wording) || isSameFix(bullet.text, text),
    );
  }

  /** The bullets that say the opposite, whether they are rendered or not. */
  opposing(advice: PlacedText): Bullet[] {
    this.opposites ??= new OppositeIndex([...this.entries.values()].map(({ bullet }) => bullet));
    const found = this.opposites.opposing(advice).flatMap(({ id }) => this.get(id) ?? []);
    // The index also has what each bullet said earlier.
    return new OppositeIndex(new Set(found)).opposing(advice);
  }

  private keep(bullet: Bullet, earlier: IndexedBullet | undefined): void {
    if (earlier?.bullet.text !== bullet.text || earlier.bullet.section !== bullet.section)
      this.opposites?.add(bullet);
    const entry =
      earlier?.bullet.text === bullet.text ? Object.assign(earlier, { bullet }) : { bullet };
    if (entry !== earlier) this.unindexed.push(entry);
    this.entries.set(bullet.id, entry);
  }
}
