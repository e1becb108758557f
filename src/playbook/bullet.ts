export interface Bullet {
  id: string;
  section: string;
  text: string;
  helpful: number;
  harmful: number;
  /** Those in `FLAGS`, and any other word that stood before the `::`. */
  flags: string[];
  tags: string[];
}

export const FLAGS = ["pinned", "held", "deprecated", "contested"] as const;

/** The largest counter that a bullet's line can hold. */
export const MOST_VOTES = 10 ** 15 - 1;

/** A bullet whose harmful votes lead by this much is not rendered. */
export const DEFAULT_MARGIN = 2;

/** The source of a pattern for an id: a prefix, a hyphen and digits. */
export const ID_PATTERN = String.raw`\p{L}[\p{L}\p{N}_-]{0,80}-\d{1,9999}`;

export function hasFlag(bullet: Pick<Bullet, "flags">, flag: (typeof FLAGS)[number]): boolean {
  return bullet.flags.includes(flag);
}

export function confidence({ helpful, harmful }: Bullet): number {
  return helpful + harmful === 0 ? 0.5 : helpful / (helpful + harmful);
}

/** Why a bullet stays out of the prompt, or null if it goes in. */
export function whyHidden(
  bullet: Bullet,
  margin: number,
): "held" | "deprecated" | "harmful" | null {
  if (hasFlag(bullet, "pinned")) return null;
  if (hasFlag(bullet, "held")) return "held";
  if (hasFlag(bullet, "deprecated")) return "deprecated";
  return isVotedDown(bullet, margin) && !hasFlag(bullet, "contested") ? "harmful" : null;
}

/** Such a bullet leaves the prompt, unless it is `contested`: then a person decides. */
export function isVotedDown({ helpful, harmful }: Bullet, margin: number): boolean {
  return harmful - helpful >= margin;
}

const CHANGE_FLAG = /^(rewords|replaces)=(.+)$/;

/** What accepting this held bullet does to another. */
export function changeAskedBy({ flags }: Bullet): { kind: string; id: string } | undefined {
  const [, kind, id] = flags.map((flag) => CHANGE_FLAG.exec(flag)).find(Boolean) ?? [];
  return kind && id ? { kind, id } : undefined;
}

/** Without those that ask for a person's decision. */
export function approvedFlags(bullet: Bullet): string[] {
  return uncontested(bullet).filter((flag) => flag !== "held" && !CHANGE_FLAG.test(flag));
}

export function uncontested({ flags }: Bullet): string[] {
  return flags.filter((flag) => flag !== "contested");
}

/** One run is too little to overturn a bullet whose helpful votes lead by three. */
export function isProven({ helpful, harmful }: Bullet): boolean {
  return helpful - harmful >= 3;
}

export function sameWords(a: readonly string[], b: readonly string[]): boolean {
  if (a.length !== b.length) return false;
  const others = new Set(b);
  return a.every((word) => others.has(word));
}

/** Gives `current` the words that were added between `before` and `after`, less those dropped. */
export function carryWords(
  current: readonly string[],
  before: readonly string[],
  after: readonly string[],
): string[] {
  const [had, has, stays] = [new Set(before), new Set(current), new Set(after)];
  return [
    ...current.filter((word) => stays.has(word) || !had.has(word)),
    ...after.filter((word) => !had.has(word) && !has.has(word)),
  ];
}

/** People and models often copy an id with the brackets that it was shown in. */
export function bareId(id: string | null): string {
  return (id ?? "").replace(/[[\]\s]/g, "");
}

// Made at the first need, since a render has none.
let wholeId: RegExp | undefined;

export function isId(text: string): boolean {
  wholeId ??= new RegExp(`^${ID_PATTERN}$`, "u");
  return wholeId.test(text);
}
