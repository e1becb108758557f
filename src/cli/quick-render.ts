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
import type { quickPrompt } from "./quick-prompt.js";
import { describeLeftOut, plainRenderArguments } from "./render-arguments.js";

type LoadPrompt = () => { quickPrompt: typeof quickPrompt };

/**
 * The commonest renders, built as one small file. False leaves the job to the whole program, which
 * is the one to read another encoding, and to word a warning or an error.
 */
export function quickRender(args: readonly string[], loadPrompt: LoadPrompt): boolean {
  const { text, leftOut = 0 } = renderedFor(args, loadPrompt) ?? {};
  if (!text) return false;
  writeOut(1, text);
  if (leftOut > 0) writeOut(2, `${describeLeftOut(leftOut)}\n`);
  return true;
}

function renderedFor(
  args: readonly string[],
  loadPrompt: LoadPrompt,
): { text: string; leftOut?: number } | undefined {
  const parsed = plainRenderArguments(args);
  if (!parsed || process.env[ON_TRIAL]) return undefined;
  try {
    const { root, file } = locatePlaybook(process.cwd(), parsed.playbook);
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > LIMITS.playbookBytes) return undefined;
    const bytes = readFileSync(file);
    const playbook = isUtf8(bytes) && !bytes.includes(0) ? parsePlaybook(bytes.toString()) : null;
    if (playbook?.problems.length !== 0) return undefined;
    return parsed.budget || parsed.path || existsSync(join(root, CONFIG_FILE))
      ? loadPrompt().quickPrompt(playbook.bullets, root, parsed)
      : render(playbook.bullets, parsed);
  } catch (error) {
    if (!isExpected(error)) throw error;
    return undefined;
  }
}

/** Making `process.stdout` is slow, so it is used only for a pipe that is full, or on Windows. */
function writeOut(to: 1 | 2, text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    while (process.platform !== "win32" && written < bytes.length)
      written += writeSync(to, bytes, written);
  } catch (error) {
    // The stream meets the same fault, and deals with it.
    if (!isSystemError(error)) throw error;
  }
  if (written < bytes.length) {
    watchOutput();
    (to === 1 ? process.stdout : process.stderr).write(bytes.subarray(written));
  }
}
