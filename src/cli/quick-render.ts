import { isUtf8 } from "node:buffer";
import { readFileSync, statSync, writeSync } from "node:fs";
import { isPlainlyValid } from "../config/plain-config.js";
import { readConfigBytes, withoutNulls } from "../config/read.js";
import { isExpected, isSystemError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { ON_TRIAL } from "../measure/on-trial.js";
import { parsePlaybook } from "../playbook/parse.js";
import { isForPaths } from "../render/places.js";
import { render } from "../render/render.js";
import { locatePlaybook } from "../store/location.js";
import { parseIfJson } from "../text/json.js";
import { pathsFromRoot } from "../workflows/given-paths.js";
import { watchOutput } from "./output.js";
import type { quickJsonc } from "./quick-jsonc.js";
import type { quickPrompt } from "./quick-prompt.js";
import { describeLeftOut, plainRenderArguments } from "./render-arguments.js";

/** Each is built as a file of its own, so that a render that does not need it does not pay for it. */
interface QuickParts {
  prompt(): { quickPrompt: typeof quickPrompt };
  jsonc(): { quickJsonc: typeof quickJsonc };
}

/**
 * The commonest renders, built as one small file. False leaves the job to the whole program, which
 * is the one to read another encoding, and to word a warning or an error.
 */
export function quickRender(args: readonly string[], load: QuickParts): boolean {
  const { text, leftOut = 0 } = renderedFor(args, load) ?? {};
  if (!text) return false;
  writeOut(1, text);
  if (leftOut > 0) writeOut(2, `${describeLeftOut(leftOut)}\n`);
  return true;
}

function renderedFor(
  args: readonly string[],
  load: QuickParts,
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
    const config = configIn(root, load);
    const warnings: string[] = [];
    const open = { ...parsed, cwd: process.cwd(), warn: (text: string) => warnings.push(text) };
    const path = pathsFromRoot(open, parsed.path, root);
    if (!isPlainlyValid(config) || warnings.length > 0) return undefined;
    const bullets = playbook.bullets.filter(isForPaths(path));
    const options = { counters: parsed.counters, cite: parsed.cite, margin: config.margin };
    if (!parsed.budget) return render(bullets, options);
    return load.prompt().quickPrompt(bullets, { ...options, room: { tokens: parsed.budget } });
  } catch (error) {
    if (!isExpected(error)) throw error;
    return undefined;
  }
}

function configIn(root: string, load: QuickParts): unknown {
  const bytes = readConfigBytes(root);
  if (!bytes) return {};
  if (!isUtf8(bytes)) return undefined;
  const text = bytes.toString();
  return withoutNulls(parseIfJson(text) ?? load.jsonc().quickJsonc(text));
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
