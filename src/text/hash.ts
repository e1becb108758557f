import { hash, randomBytes } from "node:crypto";

/** Twelve hex digits. Ids in trailers come from this, so what it returns must never change. */
export function shortHash(...parts: string[]): string {
  return hashOfList(parts);
}

/** The same, for more parts than a call can take. */
export function hashOfList(parts: readonly string[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 12);
}

export function randomId(): string {
  return randomBytes(6).toString("hex");
}
