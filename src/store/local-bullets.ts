import { localPath, type Repository } from "../git/repository.js";
import type { Bullet } from "../playbook/bullet.js";
import { fingerprintText, isFingerprintText, LOCAL } from "../playbook/fingerprinted.js";
import { appendLines, readJsonLines } from "./json-lines.js";

/** The rejected bullets that tracked files know by a fingerprint alone. They never leave this clone. */
export type LocalBullets = ReadonlyMap<string, Bullet>;

function pathOf(repo: Repository): string {
  return localPath(repo, "rejected.jsonl");
}

function keyOf({ id, text }: Bullet): string {
  return `${id} ${fingerprintText(text)}`;
}

export function readLocalBullets(repo: Repository): LocalBullets {
  const bullets = readJsonLines<Bullet>(pathOf(repo)).filter(
    ({ text }) => typeof text === "string",
  );
  return new Map(bullets.map((bullet) => [keyOf(bullet), bullet]));
}

export function keepLocalBullets(repo: Repository, bullets: readonly Bullet[]): void {
  appendLines(pathOf(repo), bullets);
}

/** The whole bullet behind a fingerprint, if this clone has it. */
export function localBulletFor(
  bullet: Bullet,
  local: LocalBullets | undefined,
): Bullet | undefined {
  return isFingerprintText(bullet.text) ? local?.get(keyOf(bullet)) : undefined;
}

export function withLocalText<Entry extends Bullet>(
  rejections: readonly Entry[],
  local: LocalBullets | undefined,
): Entry[] {
  return rejections.map((entry) => {
    const whole = localBulletFor(entry, local);
    if (!whole) return entry;
    const { text, section, tags } = whole;
    return { ...entry, text, section, tags, flags: [...entry.flags, LOCAL] };
  });
}
