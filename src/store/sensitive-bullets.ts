import type { Bullet } from "../playbook/bullet.js";
import { withOutgoing } from "../playbook/bullet-texts.js";
import type { Op } from "../playbook/delta.js";
import { isFingerprintText } from "../playbook/fingerprinted.js";
import { findSensitive, redact, redactTogether } from "../text/redact.js";

/** Finds the bullets that hold a secret or personal data, which ace must not write a second time. */
export class SensitiveBullets {
  /** `patterns` are those under `redact` in the config. */
  constructor(private readonly patterns: readonly string[] = []) {}

  has({ text, section, tags }: Pick<Bullet, "text"> & Partial<Bullet>): boolean {
    if (isFingerprintText(text)) return false;
    return [text, section, ...(tags ?? [])].some(
      (part) => part && findSensitive(part, this.patterns).length > 0,
    );
  }

  /** The op as people may be shown it, with labels for the values in what it takes out. */
  redacted(op: Op): Op {
    const clean = (text: string): string => redact(text, this.patterns);
    return withOutgoing(op, (bullet) => {
      if (!this.has(bullet)) return bullet;
      const { text, section, tags } = bullet;
      return { ...bullet, text: clean(text), section: clean(section), tags: tags.map(clean) };
    });
  }

  /** A reason may quote these bullets, as the subject of `git revert` does, or name a value alone. */
  redactedReason(why: string, bullets: readonly Bullet[]): string {
    return redactTogether([why, ...bullets.map(({ text }) => text)], this.patterns)[0] ?? "";
  }
}
