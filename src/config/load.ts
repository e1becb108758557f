import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { AceError } from "../errors.js";
import { decode } from "../text/encoding.js";
import { describeIssue } from "../text/json.js";
import { oneLine } from "../text/plain.js";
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
  const [{ configSchema }, { default: withoutComments }] = await Promise.all([
    import("./schema.js"),
    import("strip-json-comments"),
  ]);
  const text = withoutComments(decode(bytes, FILE).replace(/^\ufeff/, ""), {
    trailingCommas: true,
  });
  const parsed = configSchema.safeParse(text.trim() ? parseJson(text) : {});
  if (parsed.success) return parsed.data;
  const unknown = parsed.error.issues[0]?.code === "unrecognized_keys";
  const hint = unknown
    ? ` The keys are ${Object.keys(configSchema.shape).slice(1).join(", ")}. A base URL, key or command belongs in the environment or a flag.`
    : "";
  throw new AceError("bad-config", `${FILE}: ${describeIssue(parsed.error)}.${hint}`);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text, (key, value) => (key && value === null ? undefined : value));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const position = /at position (\d+)/.exec(error.message)?.[1];
    const line = position ? `:${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new AceError("bad-config", `${FILE}${line} is not valid JSON: ${oneLine(error.message)}`);
  }
}
