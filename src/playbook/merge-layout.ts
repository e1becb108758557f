import { diffArrays } from "diff";
import { diff3Merge } from "node-diff3";
import { type Block, isBlank, type ParsedPlaybook, rawOf, type Section } from "./parse.js";

export interface Versions<Version> {
  base: Version;
  ours: Version;
  theirs: Version;
}

/** What to write where both sides changed the same lines. None of them has a line ending. */
type Clash = (ours: string[], theirs: string[]) => string[];

// A line of prose never starts with this, as a playbook with a NUL in it is refused.
const BULLET = "\0";

/**
 * Our bullets, laid out with both sides' headings and prose. Bullets take no part in the line
 * merge but to hold their places, so that adding or voting on one never disturbs the prose.
 */
export function mergeLayout(versions: Versions<ParsedPlaybook>, clash: Clash): Section[] {
  const { eol } = versions.ours;
  const [base, ours, theirs] = [versions.base, versions.ours, versions.theirs].map(keyed) as [
    Keyed,
    Keyed,
    Keyed,
  ];
  const merged: Keyed = new Map();
  for (const key of mergeOrder([...base.keys()], [...ours.keys()], [...theirs.keys()])) {
    const [old, mine, other] = [base.get(key), ours.get(key), theirs.get(key)];
    const blocks = mergeBlocks(
      { base: old?.blocks ?? [], ours: mine?.blocks ?? [], theirs: other?.blocks ?? [] },
      clash,
      eol,
    );
    // A heading that either side removed stays only while something is under it.
    if (old && !(mine && other) && blocks.every(isBlank)) continue;
    const { title, heading } = mine ?? (other as Section);
    merged.set(key, { title, heading: mine ? heading : heading.trimEnd() + eol, blocks });
  }
  return spaced(merged, [...ours.keys()], eol);
}

type Keyed = Map<string, Section>;

function keyed({ sections }: ParsedPlaybook): Keyed {
  const found: Keyed = new Map();
  const counts = new Map<string, number>();
  const ids = new Set<string>();
  // A second bullet with one id cannot be matched by it, so it merges as lines do.
  const asRead = (block: Block): Block =>
    block.kind === "bullet" && ids.size === ids.add(block.bullet.id).size
      ? { kind: "prose", raw: rawOf(block) }
      : block;
  for (const section of sections) {
    const title = section.heading ? `#${section.title}` : "";
    counts.set(title, (counts.get(title) ?? 0) + 1);
    const key = `${title}\n${counts.get(title)}`;
    found.set(key, { ...section, blocks: section.blocks.map(asRead) });
  }
  return found;
}

/** The order of whichever side changed it, with the other's own sections after their neighbours. */
function mergeOrder(base: string[], ours: string[], theirs: string[]): string[] {
  const sides = [base, ours, theirs].map((keys) => new Set(keys));
  const shared = (keys: string[]): string =>
    keys.filter((key) => sides.every((side) => side.has(key))).join("\0");
  const [order, other] =
    shared(base) === shared(ours) && shared(base) !== shared(theirs)
      ? [theirs, ours]
      : [ours, theirs];
  const followers = new Map(order.map((key): [string, string[]] => [key, []]));
  const end = other.findLastIndex((key) => followers.has(key)) + 1;
  let group: string[] = [];
  for (const key of other.slice(0, end)) {
    const own = followers.get(key);
    if (own) group = own;
    else group.push(key);
  }
  return [...[...followers].flat(2), ...other.slice(end)];
}

/**
 * A section that came or went must not leave a heading with no blank line above it, or one at the
 * end.
 */
function spaced(merged: Keyed, before: readonly string[], eol: string): Section[] {
  const sections = [...merged];
  const places = new Map(before.map((key, at) => [key, at]));
  return sections.map(([key, section], at) => {
    const place = places.get(key);
    if (place !== undefined && before[place + 1] === sections[at + 1]?.[0]) return section;
    const blocks = section.blocks.slice(
      0,
      section.blocks.findLastIndex((block) => !isBlank(block)) + 1,
    );
    const needsGap = at < sections.length - 1 && (section.heading || blocks.length > 0);
    return { ...section, blocks: needsGap ? [...blocks, { kind: "prose", raw: eol }] : blocks };
  });
}

/** The lines that all sides can be compared by, and the blocks of ours that follow each of them. */
interface Outline {
  lines: string[];
  /** One longer than `lines`: the first are those that come before any line. */
  riders: Block[][];
}

function outline(blocks: readonly Block[], shared: ReadonlySet<string>): Outline {
  const result: Outline = { lines: [], riders: [[]] };
  const end = blocks.findLastIndex((block) => !isBlank(block) && !isOwn(block));
  function isOwn(block: Block | undefined): boolean {
    return block?.kind === "bullet" && !shared.has(block.bullet.id);
  }
  blocks.forEach((block, at) => {
    if (at > end || isOwn(block) || (isBlank(block) && isOwn(blocks[at + 1])))
      result.riders.at(-1)?.push(block);
    else {
      result.lines.push(
        block.kind === "bullet" ? BULLET + block.bullet.id : block.raw.replace(/\r?\n?$/, ""),
      );
      result.riders.push([]);
    }
  });
  return result;
}

function mergeBlocks(versions: Versions<Block[]>, clash: Clash, eol: string): Block[] {
  const bulletsIn = (blocks: Block[]): Map<string, Block> =>
    new Map(blocks.flatMap((block) => (block.kind === "bullet" ? [[block.bullet.id, block]] : [])));
  const [old, mine, other] = [
    bulletsIn(versions.base),
    bulletsIn(versions.ours),
    bulletsIn(versions.theirs),
  ];
  const shared = new Set([...mine.keys()].filter((id) => old.has(id) && other.has(id)));
  const [base, ours, theirs] = [
    outline(versions.base, shared),
    outline(versions.ours, shared),
    outline(versions.theirs, shared),
  ];
  if (
    base.lines.join("\n") === theirs.lines.join("\n") &&
    base.lines.length === theirs.lines.length
  )
    return versions.ours;

  const lines = mergeLines({ base: base.lines, ours: ours.lines, theirs: theirs.lines }, clash);
  const blocks: Block[] = [];
  const place = (line: string): void => {
    const bullet = line.startsWith(BULLET) ? mine.get(line.slice(1)) : undefined;
    if (!bullet) blocks.push({ kind: "prose", raw: line + eol });
    else if (shared.delete(line.slice(1))) blocks.push(bullet);
  };
  const last = ours.riders.pop() ?? [];
  let next = 0;
  for (const { value, added, removed } of diffArrays(ours.lines, lines)) {
    for (const line of value) {
      if (!added) for (const rider of ours.riders[next++] ?? []) blocks.push(rider);
      if (!removed) place(line);
    }
  }
  for (const id of [...shared]) for (const line of ["", BULLET + id]) place(line);
  return setApart([...blocks, ...last], eol);
}

function mergeLines({ base, ours, theirs }: Versions<string[]>, clash: Clash): string[] {
  const isProse = (line: string): boolean => !line.startsWith(BULLET);
  const said = (lines: string[]): string =>
    lines.filter((line) => isProse(line) && line.trim()).join("\n");
  return diff3Merge(ours, base, theirs).flatMap(({ ok, conflict }) => {
    if (!conflict) return ok ?? [];
    const { a, o, b } = conflict;
    if (said(b) === said(o) || said(a) === said(b)) return a;
    if (said(a) === said(o)) return b;
    return [...a.filter((line) => !isProse(line)), ...clash(a.filter(isProse), b.filter(isProse))];
  });
}

/** Prose that came to stand straight under a bullet would be read as part of it. */
function setApart(blocks: Block[], eol: string): Block[] {
  return blocks.flatMap((block, at): Block[] => {
    const joins =
      block.kind === "prose" && blocks[at - 1]?.kind === "bullet" && /^[^\s<#[]/.test(block.raw);
    return joins ? [{ kind: "prose", raw: eol }, block] : [block];
  });
}
