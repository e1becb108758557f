import { AceError } from "../errors.js";
import { decode } from "../text/encoding.js";
import { describeIssue } from "../text/json.js";
import { CONFIG_FILE as FILE } from "./file.js";
import { isPlainlyValid } from "./plain-config.js";
import { readConfigBytes, withoutNulls } from "./read.js";
import type { Config } from "./schema.js";

export async function loadConfig(root: string): Promise<Config> {
  const bytes = readConfigBytes(root);
  if (!bytes) return {};
  const { parseJsonc } = await import("./jsonc.js");
  const value = withoutNulls(parseJsonc(decode(bytes, FILE), FILE));
  if (isPlainlyValid(value)) return value;
  const { configSchema } = await import("./schema.js");
  const parsed = configSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const unknown = parsed.error.issues[0]?.code === "unrecognized_keys";
  const hint = unknown
    ? ` The keys are ${Object.keys(configSchema.shape).slice(1).join(", ")}. A base URL, key or command belongs in the environment or a flag.`
    : "";
  throw new AceError("bad-config", `${FILE}: ${describeIssue(parsed.error)}.${hint}`);
}
