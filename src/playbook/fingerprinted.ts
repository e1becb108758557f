import { fingerprintOf } from "../text/fingerprint.js";
import type { Bullet } from "./bullet.js";

const FINGERPRINT_TEXT = /^\(fingerprint [0-9a-f]{12}\)$/;
const SECTION = "Known by fingerprint";

/** What stands in tracked files and commits for a text that must not be spread. */
export function fingerprintText(text: string): string {
  return isFingerprintText(text) ? text : `(fingerprint ${fingerprintOf(text)})`;
}

export function isFingerprintText(text: string): boolean {
  return FINGERPRINT_TEXT.test(text);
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
