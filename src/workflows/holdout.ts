import type { Bullet } from "../playbook/bullet.js";
import { checkedHoldout, hashOfKey, isWithheld } from "../render/holdout.js";
import type { PromptSource } from "./prompt-source.js";

interface OpenHoldout {
  holdoutKey: string;
  /** The ids to take out of a prompt that has these bullets. */
  withheldOf(bullets: readonly Bullet[]): Promise<string[]>;
}

export function openHoldout(
  source: PromptSource,
  options: { holdout?: number; key?: string },
): OpenHoldout {
  const holdout = checkedHoldout(options.holdout ?? undefined, options.key);
  return {
    holdoutKey: hashOfKey(holdout.key),
    async withheldOf(bullets) {
      const drawn = bullets.filter((bullet) => isWithheld(bullet, holdout)).map(({ id }) => id);
      if (drawn.length === 0) return [];
      const supplied = await source.idsInBlocks();
      return drawn.filter((id) => !supplied.has(id));
    },
  };
}
