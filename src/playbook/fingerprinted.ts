import { fingerprintOf } from "../text/fingerprint.js";
import type { Bullet } from "./bullet.js";

const FINGERPRINT_TEXT = /^\(fingerprint [0-9a-f]{12}\)$/;
const SECTION = "Known by fingerprint";

/** The flag of a rejection whose fingerprint has been replaced with the text that this clone has. */
export const LOCAL = "local";

/** What stands in tracked files and commits for a text that must not be spread. */
export function fingerprintText(text: string): string {
  return isFingerprintText(text) ? text : `(fingerprint ${fingerprintOf(text)})`;
}

export function isFingerprintText(text: string): boolean {
  return FINGERPRINT_TEXT.test(text);
}

/** Whether `recorded` is this text, or its fingerprint. */
export function standsFor(recorded: string | undefined, text: string): boolean {
  if (recorded === undefined || !isFingerprintText(recorded)) return recorded === text;
  return recorded === fingerprintText(text);
}

/** Whether tracked files know this rejection by a fingerprint alone. No model is shown such a one. */
export function isWithheld({ text, flags }: Bullet): boolean {
  return isFingerprintText(text) || flags.includes(LOCAL);
}

/** The bullet with none of its words, since a section or a tag can tell as much as the text. */
export function fingerprinted({ id, text, helpful, harmful }: Bullet): Bullet {
  return {
    id,
    section: SECTION,
    text: fingerprintText(text),
    helpful,
    harmful,
    flags: [],
    tags: [],
  };
}
