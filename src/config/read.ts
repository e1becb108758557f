import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import published from "../../schema/config.schema.json" with { type: "json" };
import { AceError } from "../errors.js";
import { isObject } from "../text/json.js";
import { CONFIG_FILE } from "./file.js";

const MOST_BYTES = 1024 * 1024;

/** Null if there is no config. */
export function readConfigBytes(root: string): Buffer | null {
  const stats = statSync(join(root, CONFIG_FILE), { throwIfNoEntry: false });
  if (!stats) return null;
  // It may be a link to a device, which never ends.
  if (!stats.isFile() || stats.size > MOST_BYTES)
    throw new AceError("bad-config", `${CONFIG_FILE} must be a plain file of at most 1 MB.`);
  return readFileSync(join(root, CONFIG_FILE));
}

/** A key that is set to null is not set. */
export function withoutNulls(value: unknown): unknown {
  if (!isObject(value)) return value;
  const known = Object.keys(published.properties);
  return Object.fromEntries(
    Object.entries(value).filter(([key, each]) => each !== null || !known.includes(key)),
  );
}
