import type { Bullet } from "../playbook/bullet.js";
import type { StoreOptions } from "../store/store.js";

/** What a prompt is made from: one playbook, or several as one. */
export interface PromptSource {
  open: StoreOptions;
  bullets: readonly Bullet[];
  margin: number;
  /** A baseline on trial has only this. */
  text?: string;
  isOnTrial?: boolean;
  /** For a render with a base: its bullets, and the order in which the present ones changed. */
  earlier?: { bullets: readonly Bullet[]; changedAt(bullet: Bullet): number };
  /** The bullets that an agent reads in an instruction file, whatever the prompt has. */
  idsInBlocks(): Promise<ReadonlySet<string>>;
}
