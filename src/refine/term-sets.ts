const MASK_WORDS = 8;
// Without these, very many sets of much the same terms would each be compared with all the others.
const MOST_LOOKS = 5000;
const MOST_FINDS = 16;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/**
 * Finds, among many sets of terms, those that hold most of one. Terms are numbers, and each set has
 * a mask of 256 bits that rules out nearly every other in a few instructions.
 */
export class TermSets {
  private readonly sets: Int32Array[];
  private readonly masks: Int32Array;
  /** For each term, the sets that have been offered and hold it. */
  private readonly holders: number[][] = [];
  /** For each term and each set, the last query that met it, which saves clearing them. */
  private readonly termSeen: Int32Array;
  private readonly setSeen: Int32Array;

  constructor(sets: readonly ReadonlySet<string>[]) {
    const numbers = new Map<string, number>();
    this.masks = new Int32Array(sets.length * MASK_WORDS);
    this.sets = sets.map((terms, at) => {
      const set = new Int32Array(terms.size);
      let place = 0;
      for (const term of terms) {
        let number = numbers.get(term);
        if (number === undefined) {
          number = this.holders.push([]) - 1;
          numbers.set(term, number);
        }
        set[place++] = number;
        const word = at * MASK_WORDS + ((number >> 5) % MASK_WORDS);
        this.masks[word] = (this.masks[word] as number) | (1 << (number & 31));
      }
      return set;
    });
    this.termSeen = new Int32Array(numbers.size).fill(-1);
    this.setSeen = new Int32Array(sets.length).fill(-1);
  }

  /** From now on, this set can be found. */
  offer(at: number): void {
    for (const term of this.sets[at] as Int32Array) this.holders[term]?.push(at);
  }

  /**
   * The offered sets that have one of this one's `rarest` terms, and lack at most `lacking` of all.
   * Where a term has too many holders, the latest are taken.
   */
  near(at: number, { rarest, lacking }: { rarest: number; lacking: number }): number[] {
    const { masks, termSeen, setSeen } = this;
    const own = this.sets[at] as Int32Array;
    for (const term of own) termSeen[term] = at;
    const lists = Array.from(own, (term) => this.holders[term] as number[]).sort(
      (a, b) => a.length - b.length,
    );
    const found: number[] = [];
    for (const list of lists.slice(0, Math.min(rarest, lacking + 1))) {
      const [start, last] = [found.length, Math.max(0, list.length - MOST_LOOKS)];
      for (
        let place = list.length - 1;
        place >= last && found.length - start < MOST_FINDS;
        place--
      ) {
        const other = list[place] as number;
        let missing = 0;
        for (let word = 0; word < MASK_WORDS && missing <= lacking; word++)
          missing += countBits(
            (masks[at * MASK_WORDS + word] as number) &
              ~(masks[other * MASK_WORDS + word] as number),
          );
        if (missing > lacking || setSeen[other] === at) continue;
        setSeen[other] = at;
        let shared = 0;
        for (const term of this.sets[other] as Int32Array) if (termSeen[term] === at) shared++;
        if (own.length - shared <= lacking) found.splice(start, 0, other);
      }
    }
    return found;
  }
}
