import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { AceError } from "../errors.js";
import { decode } from "../text/encoding.js";
import { describeIssue, isObject } from "../text/json.js";
import { CONFIG_FILE as FILE } from "./file.js";
import type { Config } from "./schema.js";

const MOST_BYTES = 1024 * 1024;

export async function loadConfig(root: string): Promise<Config> {
  const stats = statSync(join(root, FILE), { throwIfNoEntry: false });
  if (!stats) return {};
  // It may be a link to a device, which never ends.
  if (!stats.isFile() || stats.size > MOST_BYTES)
    throw new AceError("bad-config", `${FILE} must be a plain file of at most 1 MB.`);
  const bytes = readFileSync(join(root, FILE));
  // Loaded here, so that a repository with no config never pays for zod.
  const [{ configSchema }, { parseJsonc }] = await Promise.all([
    import("./schema.js"),
    import("./jsonc.js"),
  ]);
  const parsed = configSchema.safeParse(withoutNulls(parseJsonc(decode(bytes, FILE), FILE)));
  if (parsed.success) return parsed.data;
  const unknown = parsed.error.issues[0]?.code === "unrecognized_keys";
  const hint = unknown
    ? ` The keys are ${Object.keys(configSchema.shape).slice(1).join(", ")}. A base URL, key or command belongs in the environment or a flag.`
    : "";
  throw new AceError("bad-config", `${FILE}: ${describeIssue(parsed.error)}.${hint}`);
}

/** A key that is set to null is not set. */
function withoutNulls(value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, each ?? undefined]));
}
