import type { Bullet } from "../playbook/bullet.js";
import { isWithin } from "../render/fit.js";
import { type Prompt, type PromptOptions, promptInFileOrder } from "../render/prompt.js";
import { isPinned } from "../render/select.js";

/**
 * The part of a quick render that a budget needs. Undefined if pinned bullets take the prompt over
 * it, which the whole program warns of.
 */
export function quickPrompt(
  bullets: readonly Bullet[],
  options: PromptOptions,
): Prompt | undefined {
  const made = promptInFileOrder(bullets, options);
  return !made.shown.some(isPinned) || isWithin(made.text, options.room ?? {}) ? made : undefined;
}
