import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../config/file.js";
import { isExpected, isSystemError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { ON_TRIAL } from "../measure/on-trial.js";
import { parsePlaybook } from "../playbook/parse.js";
import { render } from "../render/render.js";
import { locatePlaybook } from "../store/location.js";
import { watchOutput } from "./output.js";
import { plainRenderArguments } from "./render-arguments.js";

/**
 * The commonest render, built as one small file. False leaves the job to the whole program, which
 * is the one to read a config or another encoding, and to word a warning or an error.
 */
export function quickRender(args: readonly string[]): boolean {
  const text = renderedFor(args);
  if (text) writeOut(Buffer.from(text));
  return Boolean(text);
}

function renderedFor(args: readonly string[]): string | undefined {
  const parsed = plainRenderArguments(args);
  if (!parsed || process.env[ON_TRIAL]) return undefined;
  try {
    const { root, file } = locatePlaybook(process.cwd(), parsed.playbook);
    const stats = statSync(file);
    if (existsSync(join(root, CONFIG_FILE)) || !stats.isFile() || stats.size > LIMITS.playbookBytes)
      return undefined;
    const bytes = readFileSync(file);
    const playbook = isUtf8(bytes) && !bytes.includes(0) ? parsePlaybook(bytes.toString()) : null;
    return playbook?.problems.length === 0 ? render(playbook.bullets, parsed).text : undefined;
  } catch (error) {
    if (!isExpected(error)) throw error;
    return undefined;
  }
}

/** Making `process.stdout` is slow, so it is used only for a pipe that is full, or on Windows. */
function writeOut(bytes: Buffer): void {
  let written = 0;
  try {
    while (process.platform !== "win32" && written < bytes.length)
      written += writeSync(1, bytes, written);
  } catch (error) {
    // The stream meets the same fault, and deals with it.
    if (!isSystemError(error)) throw error;
  }
  if (written < bytes.length) {
    watchOutput();
    process.stdout.write(bytes.subarray(written));
  }
}
