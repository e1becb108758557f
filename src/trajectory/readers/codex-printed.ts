import { asName, asObject, isObject, parseIfJson } from "../../text/json.js";
import { isShellTool, readsAsFailure } from "../content.js";
import { type CodexResult, codexResult } from "./codex-results.js";
import { readsAsShellFailure } from "./shell-failure.js";

const CUT_NOTICE = /^(?:Warning: truncated output [^\n]{0,80}\n)?Total output lines: \d{1,12}\n\n/;
// Scripts print a command's exit code in any way that the model likes.
const PRINTED_CODE = /(?:^|\n)\W{0,5}exit(?:[ _]?code)?[ =:]{1,3}(-?\d{1,10})\W{0,5}$/i;
const RULE = /^(?:-{3}|={3}).{0,200}(?:\n|$)/m;
const DEEPEST = 4;

/**
 * Shares out what a script printed, one text for each `text()`, among the tools that it called. Null
 * if nothing shows which part is whose.
 */
export function resultsPrinted(
  tools: readonly string[],
  printed: readonly string[],
): CodexResult[] | null {
  let texts = printed.map((text) => text.replace(CUT_NOTICE, ""));
  const found = texts.map(commandResultsIn);
  const wanted = tools.filter(isCommand).length;
  const all = found.flat();
  const commands = all.length > wanted ? withPollsJoined(all) : all;
  if (commands.length > 0 && commands.length === wanted) {
    const others = texts.filter((_, at) => found[at]?.length === 0);
    const areOwn = others.length === tools.length - commands.length;
    return tools.map(
      (tool) =>
        (isCommand(tool) && commands.shift()) || resultOf(tool, (areOwn && others.shift()) || ""),
    );
  }
  if (commands.length > 0) return null;
  if (texts.length === 1 && wanted > 1) texts = splitAtRules(texts[0] ?? "", wanted);
  // Printing the outputs in order, each with a label or an exit code, is the usual way.
  const owners = texts.length % tools.length === 0 ? tools : tools.filter(isCommand);
  const share = texts.length / owners.length;
  if (!Number.isInteger(share)) return null;
  // Nothing was printed, so a command may have failed unseen.
  if (share === 0 && tools.some(isCommand)) return null;
  return tools.map((tool) =>
    resultOf(tool, owners.includes(tool) ? texts.splice(0, share).join("\n") : ""),
  );
}

/** Whether a script's output, taken whole, shows that something failed. */
export function showsFailure(printed: readonly string[]): boolean {
  return printed.some((text) => {
    const commands = commandResultsIn(text);
    return commands.length > 0 ? commands.some(({ failed }) => failed) : readsAsShellFailure(text);
  });
}

export function isCommand(tool: string): boolean {
  return tool === "write_stdin" || (isShellTool(tool) && !tool.includes("__"));
}

function resultOf(tool: string, text: string): CodexResult {
  const result = codexResult(text);
  if (result.hasStatus || result.failed) return result;
  if (!isCommand(tool)) return { ...result, failed: readsAsFailure(text) };
  const edges = [text.slice(0, 200).split("\n", 1)[0] ?? "", text.slice(-200).trimEnd()];
  const code = edges.map((edge) => PRINTED_CODE.exec(edge)?.[1]).find(Boolean);
  return { ...result, failed: code ? code !== "0" : readsAsShellFailure(text) };
}

/** Outputs are often joined, with a line such as `--- 2 ---` between them or above each. */
function splitAtRules(text: string, count: number): string[] {
  const parts = text.split(RULE, count + 2);
  if (parts.length > count && parts[0]?.trim() === "") parts.shift();
  return parts.length === count ? parts : [text];
}

/** A script that waits for a slow command may print the result of each poll. */
function withPollsJoined(results: readonly CodexResult[]): CodexResult[] {
  const joined: CodexResult[] = [];
  for (const result of results) {
    const earlier = joined.at(-1)?.process ? joined.pop() : undefined;
    joined.push({ ...result, output: `${earlier?.output ?? ""}${result.output}` });
  }
  return joined;
}

/** What `exec_command` returns, printed as JSON: whole, in a list or one to a line. */
function commandResultsIn(text: string): CodexResult[] {
  if (!/"(?:exit_code|session_id)"/.test(text)) return [];
  const whole = parseIfJson(text);
  const lines = (): unknown[] =>
    text.split("\n").map((line) => (/^[[{]/.test(line) ? parseIfJson(line) : undefined));
  return resultsAmong(whole ?? lines(), 0);
}

function resultsAmong(value: unknown, depth: number): CodexResult[] {
  const { output, exit_code: code, session_id: process } = asObject(value);
  if (typeof output === "string" && typeof (code ?? process) === "number") {
    const running = typeof code === "number" ? undefined : asName(process);
    return [{ output, failed: Boolean(code), hasStatus: true, process: running }];
  }
  if (depth === DEEPEST || !(isObject(value) || Array.isArray(value))) return [];
  return Object.values(value).flatMap((each) => resultsAmong(each, depth + 1));
}
