import { isUtf8 } from "node:buffer";
import { CONFIG_FILE } from "../config/file.js";
import { parseJsonc } from "../config/jsonc.js";
import { isPlainlyValid } from "../config/plain-config.js";
import { readConfigBytes, withoutNulls } from "../config/read.js";
import { isExpected } from "../errors.js";
import type { Bullet } from "../playbook/bullet.js";
import { isWithin } from "../render/fit.js";
import { type Prompt, prompt } from "../render/prompt.js";
import { pathsFromRoot } from "../workflows/given-paths.js";
import type { RenderArguments } from "./render-arguments.js";

/**
 * The part of a quick render that a config, a budget or a path needs. It is built as a second small
 * file, so that a render with none of them does not pay for it. Undefined is for a warning or an
 * error, which the whole program words.
 */
export function quickPrompt(
  bullets: readonly Bullet[],
  root: string,
  args: RenderArguments,
): Pick<Prompt, "text" | "leftOut"> | undefined {
  const warnings: string[] = [];
  const open = { ...args, cwd: process.cwd(), warn: (message: string) => warnings.push(message) };
  try {
    const bytes = readConfigBytes(root);
    if (bytes && !isUtf8(bytes)) return undefined;
    const config = bytes ? withoutNulls(parseJsonc(bytes.toString(), CONFIG_FILE)) : {};
    const path = pathsFromRoot(open, args.path);
    if (!isPlainlyValid(config) || warnings.length > 0) return undefined;
    const room = { tokens: args.budget };
    const made = prompt(bullets, { ...args, path, room, margin: config.margin });
    return isWithin(made.text, room) ? made : undefined;
  } catch (error) {
    if (!isExpected(error)) throw error;
    return undefined;
  }
}
