import { warnsOf } from "../../effect/covering.js";
import { hashed } from "../../learn/observe/signature.js";
import { parseIfJson } from "../../text/json.js";
import type { CallFailure } from "./call-failures.js";

/** A bullet that an agent may be given, in the words that it would get. */
export interface BulletToHand {
  id: string;
  text: string;
  isPinned?: true;
  /** Hashed. They include those of the bullets that were merged into it. */
  signatures: string[];
  /** Its signatures that have a placeholder, which may stand for something that was redacted. */
  withValues?: string[];
}

export const PLACEHOLDER = "<value>";
const ADDRESS = /\w@[\w-]+\.[a-z]/i;

/**
 * All that the hook after a call needs, so that it starts no git and parses no playbook. It has a
 * line of JSON for each bullet, and only the lines that a search finds are parsed.
 */
export class FailureIndex {
  constructor(readonly bytes: Buffer) {}

  static of(bullets: readonly BulletToHand[]): FailureIndex {
    return new FailureIndex(
      Buffer.from(bullets.map((each) => `${JSON.stringify(each)}\n`).join("")),
    );
  }

  /** The bullets that this failure gave, and then those that warn of it in other words. */
  about({ names, isSure }: CallFailure): BulletToHand[] {
    const given = names.flatMap(({ key }) => {
      const signature = hashed(key);
      return this.having(signature).filter(({ signatures }) => signatures.includes(signature));
    });
    const warning = names
      // A bullet may also quote what a command prints when it works.
      .filter(({ cause }) => isSure || cause !== "other")
      .flatMap((name) => this.having(name.call).filter(({ text }) => warnsOf(text, name)));
    return [...new Map([...given, ...warning].map((bullet) => [bullet.id, bullet])).values()];
  }

  /** Whether the failure might have a bullet's signature once its error is redacted, as a log's is. */
  mayMatchIfRedacted({ names }: CallFailure): boolean {
    return names.some(({ key }) => {
      const couldBe = (signature: string): boolean => {
        const [start = "", ...rest] = signature.split(PLACEHOLDER);
        return key.startsWith(start) && key.endsWith(rest.at(-1) ?? "");
      };
      const alike = this.having(key.split(": ", key.startsWith("shell: ") ? 2 : 1).join(": "));
      return ADDRESS.test(key) || alike.some(({ withValues = [] }) => withValues.some(couldBe));
    });
  }

  /** The bullets whose line has this text anywhere. */
  private having(text: string): BulletToHand[] {
    const { bytes } = this;
    const wanted = JSON.stringify(text).slice(1, -1);
    const found: BulletToHand[] = [];
    for (let at = bytes.indexOf(wanted); at >= 0 && at < bytes.length; ) {
      const end = bytes.indexOf("\n", at) + 1 || bytes.length;
      const bullet = parseIfJson(bytes.toString("utf8", bytes.lastIndexOf("\n", at) + 1, end));
      if (bullet) found.push(bullet as BulletToHand);
      at = bytes.indexOf(wanted, end);
    }
    return found;
  }
}
