import type { Bullet } from "../playbook/bullet.js";
import { sectionKey } from "../playbook/sections.js";
import { type Prompt, type PromptOptions, prompt, tieredPrompt } from "../render/prompt.js";
import type { Filters } from "../render/select.js";
import type { StoreOptions } from "../store/store.js";
import { countTokens } from "../text/tokens.js";
import { readPlaybook } from "./read.js";

export interface RenderOptions extends Filters {
  /** Tokens. Pinned bullets are kept first, then the best. */
  budget?: number;
  /** Keeps the bullets that share a word with it, the most relevant first. */
  query?: string;
  /** A revision to render, in place of the work tree. */
  rev?: string;
  /** A revision whose text comes first and unchanged, for the provider's cache. */
  base?: string;
  counters?: boolean;
}

export interface Rendering {
  text: string;
  ids: string[];
  /** An estimate, which suits any model. */
  tokens: number;
  /** How many bullets there was no room for. */
  leftOut: number;
}

/** What the place that the text goes to asks of it. */
export interface Setting {
  bytes?: number;
  dress?: PromptOptions["dress"];
}

export async function renderPrompt(
  open: StoreOptions,
  options: RenderOptions,
  { bytes, dress }: Setting = {},
): Promise<Rendering> {
  const { playbook, config } = await readPlaybook(open, options.rev);
  const { bullets } = playbook;
  const wanted = {
    ...options,
    margin: config.margin,
    room: { tokens: options.budget, bytes },
    dress,
  };
  warnOfUnknownNames(bullets, options, open);
  const { text, shown, leftOut } = options.base
    ? await tiered(open, bullets, options.base, wanted)
    : prompt(bullets, wanted);
  const tokens = countTokens(text);
  if (tokens > (options.budget ?? tokens))
    open.warn(`The pinned bullets take the prompt to ${tokens} tokens, which is over the budget.`);
  return { text, ids: shown.map(({ id }) => id), tokens, leftOut };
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

async function tiered(
  open: StoreOptions,
  now: readonly Bullet[],
  base: string,
  options: PromptOptions & RenderOptions,
): Promise<Prompt> {
  const { playbookAt, changeOrder } = await import("../store/at-revision.js");
  const [{ bullets }, changedAt] = await Promise.all([
    playbookAt(open, base),
    changeOrder(open, options.rev),
  ]);
  return tieredPrompt({ base: bullets, now, changedAt }, options);
}
