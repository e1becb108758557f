import type { Bullet } from "../playbook/bullet.js";
import { forbids } from "../playbook/forbidding.js";
import { fromText } from "../playbook/import/from-text.js";
import { withoutBlocks } from "./managed-block.js";

/** The `ruleOf` each bullet that `import` would take from an instruction file's own text. */
export function ownRules(text: string): string[] {
  return fromText(withoutBlocks(text)).bullets.map(ruleOf);
}

/** The same words under a "Don't" are another rule. */
export function ruleOf({ section, text }: Bullet): string {
  return `${forbids(section)} ${text.replace(/\s+/g, " ")}`;
}
