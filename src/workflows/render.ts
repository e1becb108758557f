import { playbookOnTrial, type Trial } from "../measure/on-trial.js";
import type { Bullet } from "../playbook/bullet.js";
import { sectionKey } from "../playbook/sections.js";
import { type PromptOptions, prompt, tieredPrompt } from "../render/prompt.js";
import type { Filters } from "../render/select.js";
import { locatePlaybook } from "../store/location.js";
import type { StoreOptions } from "../store/store.js";
import { countTokens } from "../text/tokens.js";
import { pathsFromRoot } from "./given-paths.js";
import type { PromptSource } from "./prompt-source.js";
import { readPlaybook } from "./read.js";
import { resolveSettings } from "./settings.js";

export interface RenderOptions extends Filters {
  /** Tokens. Pinned bullets are kept first, then the best. */
  budget?: number;
  /** Keeps the bullets that share a word with it, the most relevant first. */
  query?: string;
  /** Files or folders, from `cwd` or absolute. Bullets whose scope is elsewhere are left out. */
  path?: string | readonly string[];
  /** False leaves out the ids and the request to cite them, for a prompt that faces customers. */
  cite?: boolean;
  /** A revision to render, in place of the work tree. */
  rev?: string;
  /** A revision whose text comes first and unchanged, for the provider's cache. */
  base?: string;
  counters?: boolean;
  /** The share of keys, from 0 to 1, from which each bullet that is not pinned is withheld. */
  holdout?: number;
  /** For a holdout: names the run, or whatever should always get the same bullets. */
  key?: string;
}

export interface Rendering {
  text: string;
  ids: string[];
  /** An estimate, which suits any model. */
  tokens: number;
  /** How many bullets there was no room for. */
  leftOut: number;
  /** Present under a holdout: the ids that would have been shown, and were kept out at random. */
  withheld?: string[];
  /** Present under a holdout: a hash of its key. */
  holdoutKey?: string;
}

/** What the place that the text goes to asks of it. */
interface Placement {
  bytes?: number;
  dress?: PromptOptions["dress"];
  /** Whether the reader has this bullet by another way. It is left out, and takes no room. */
  hasAlready?(bullet: Bullet): boolean;
}

/** The playbook, and the environment that says whether another is on trial. */
export type Reader = StoreOptions & { env: NodeJS.ProcessEnv };

/**
 * The bullets that an agent may be given: those of the revision that was named, or else those on
 * trial, or else the work tree's. A baseline on trial has only its `text`.
 */
export async function bulletsForAgent(
  open: Reader,
  rev?: string,
): Promise<NonNullable<Trial["source"]> & { text?: string; isOnTrial?: true }> {
  const trial = rev ? null : playbookOnTrial(open.env, open);
  if (trial)
    return { ...(trial.source ?? { bullets: [], margin: 0, text: trial.text }), isOnTrial: true };
  const { playbook, config } = await readPlaybook(open, rev);
  return { bullets: playbook.bullets, margin: resolveSettings(config).margin };
}

/** One playbook, or several for one prompt. */
export type Readers = Reader | readonly [Reader, ...Reader[]];

/** Without those that name a playbook a second time. */
export function distinctReaders(readers: Readers): [Reader, ...Reader[]] {
  if ("cwd" in readers) return [readers];
  const files = readers.map(({ cwd, playbook }) => locatePlaybook(cwd, playbook).file);
  return [
    readers[0],
    ...readers.filter((_, at) => at > 0 && files.indexOf(files[at] ?? "") === at),
  ];
}

async function sourceFor(readers: Readers, options: RenderOptions): Promise<PromptSource> {
  const [first, ...others] = distinctReaders(readers);
  const sources: [PromptSource, ...PromptSource[]] = [await sourceOfOne(first, options)];
  for (const open of others) sources.push(await sourceOfOne(open, options));
  if (others.length === 0) return sources[0];
  return (await import("./render-several.js")).joinSources(sources);
}

async function sourceOfOne(open: Reader, { rev, base }: RenderOptions): Promise<PromptSource> {
  const source = {
    ...(await bulletsForAgent(open, rev)),
    open,
    idsInBlocks: async () => (await import("../store/block-bullets.js")).idsInBlocks(open),
  };
  if (!base || source.text !== undefined) return source;
  const { playbookAt, changeOrder } = await import("../store/at-revision.js");
  const [{ bullets }, changedAt] = await Promise.all([
    playbookAt(open, base),
    changeOrder(open, rev),
  ]);
  return { ...source, earlier: { bullets, changedAt } };
}

/** The text that an agent sees, by whichever way it asks. */
export async function playbookForAgent(
  readers: Readers,
  options: RenderOptions,
  { bytes, dress = String, hasAlready }: Placement = {},
): Promise<Rendering> {
  const source = await sourceFor(readers, options);
  const { open, bullets, margin, text: baseline, isOnTrial, earlier } = source;
  const holdout =
    (options.holdout ?? options.key ?? null) === null
      ? undefined
      : (await import("./holdout.js")).openHoldout(source, options);
  const noneWithheld = holdout && { withheld: [], holdoutKey: holdout.holdoutKey };
  if (baseline !== undefined && bullets.length === 0)
    return {
      text: dress(baseline),
      ids: [],
      tokens: countTokens(baseline),
      leftOut: 0,
      ...noneWithheld,
    };
  // A baseline on trial stands in for one playbook, and the others follow it.
  const afterBaseline = (text: string): string => dress(baseline ? `${baseline}\n${text}` : text);
  const path = pathsFromRoot(open, options.path);
  const wanted = {
    ...options,
    path,
    margin,
    room: { tokens: options.budget, bytes },
    dress: afterBaseline,
  };
  warnOfUnknownNames(bullets, options, open);
  const needed = hasAlready ? bullets.filter((bullet) => !hasAlready(bullet)) : bullets;
  const whole = earlier
    ? tieredPrompt({ base: earlier.bullets, now: needed, changedAt: earlier.changedAt }, wanted)
    : prompt(needed, wanted);
  // A playbook that is on trial is being scored whole.
  const withheld = new Set(isOnTrial ? [] : await holdout?.withheldOf(whole.shown));
  // Nothing takes a withheld bullet's room, or its absence would also mean another's presence.
  const text = withheld.size > 0 ? whole.without(withheld) : whole.text;
  const rendering = {
    text,
    ids: whole.shown.map(({ id }) => id).filter((id) => !withheld.has(id)),
    // Counting takes as long as the rest, and most callers want only the text.
    get tokens() {
      return countTokens(text);
    },
    leftOut: whole.leftOut,
    ...(holdout && { withheld: [...withheld], holdoutKey: holdout.holdoutKey }),
  };
  if (options.budget && rendering.tokens > options.budget)
    open.warn(
      `The pinned bullets take the prompt to ${rendering.tokens} tokens, which is over the budget.`,
    );
  return rendering;
}

function warnOfUnknownNames(
  bullets: readonly Bullet[],
  { section = [], tag = [] }: Filters,
  { warn }: StoreOptions,
): void {
  for (const name of [section].flat())
    if (!bullets.some((bullet) => sectionKey(bullet.section) === sectionKey(name)))
      warn(`No bullet is in the section "${name}".`);
  for (const name of [tag].flat())
    if (!bullets.some(({ tags }) => tags.includes(name))) warn(`No bullet has the tag "${name}".`);
}
