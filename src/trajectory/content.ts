import {
  asName,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../text/json.js";
import { isToolBlock } from "./tool-blocks.js";

/** The text of a message or a result, which may be a string, blocks, other JSON or nothing. */
export function textOf(content: unknown): string {
  if (content === undefined || content === null) return "";
  if (typeof content === "string") return content;
  if (Array.isArray(content) && content.every(isBlock)) {
    return content.map(textOfBlock).filter(Boolean).join("\n");
  }
  return JSON.stringify(content);
}

/** As `textOf`, for the user's turn, where only a block that is known to hold typed text counts. */
export function wordsOf(content: unknown): string {
  if (typeof content === "string") {
    const blocks = content.startsWith("[{") ? asObjects(parseIfJson(content)) : [];
    return blocks.some(isToolBlock) ? wordsOf(blocks) : content;
  }
  if (typeof content !== "object") return textOf(content);
  return [content]
    .flat()
    .map((block) => {
      if (!isObject(block)) return asString(block);
      if (isTextBlock(block)) return asString(block.text);
      return /image/.test(asString(block.type) ?? "") && "[image]";
    })
    .filter(Boolean)
    .join("\n");
}

export function isTextBlock(block: JsonObject): boolean {
  const type = asString(block.type) ?? "text";
  return /^(?:(?:input|output)_?)?text(?:Block)?$/i.test(type) && !isToolBlock(block);
}

const BLOCK_TYPE = /text|image|audio|document|^file$|refusal|thinking|reasoning|^tool[_-]/;

function isBlock(value: unknown): boolean {
  if (!isObject(value)) return typeof value === "string";
  return typeof value.text === "string" || BLOCK_TYPE.test(asString(value.type) ?? "");
}

function textOfBlock(block: unknown): string {
  if (!isObject(block)) return String(block);
  const type = asString(block.type) ?? "";
  return asString(block.text) ?? asString(block.refusal) ?? (/image/.test(type) ? "[image]" : "");
}

const SHELL_TOOL =
  /(?:^|[_.-])(?:bash|sh|zsh|shell|powershell|terminal|exec|cmd|command|run)(?:$|[_.-])/i;

export function isShellTool(name: string): boolean {
  return SHELL_TOOL.test(name) && !/slash|read|sql|query|python|code/i.test(name);
}

/** A shell tool's input is its command line. Any other's is its arguments, as JSON. */
export function toolInput(name: string, input: unknown): string {
  const args = argumentsIn(input);
  const command = isShellTool(name) && isObject(args) ? (args.command ?? args.cmd) : undefined;
  if (Array.isArray(command)) {
    const words = command.map(asName);
    return words.slice(/^-l?c$/.test(words[1] ?? "") ? 2 : 0).join(" ");
  }
  return asString(command) ?? asString(args) ?? JSON.stringify(args) ?? "";
}

/** The folder that a call tells a shell tool to run in. */
export function toolFolder(name: string, input: unknown): string | undefined {
  const args = isShellTool(name) ? argumentsIn(input) : undefined;
  if (!isObject(args)) return undefined;
  return asString(args.workdir ?? args.cwd ?? args.dir_path ?? args.directory) || undefined;
}

function argumentsIn(input: unknown): unknown {
  return typeof input === "string" && input.startsWith("{") ? (parseIfJson(input) ?? input) : input;
}

const FAILURE_OPENING =
  /^(?:\w*(?:error|exception)\b(?!s|: ?\(?none| ?[:=] ?(?:0|null|false)\b)|fatal:|invalid\b|failed\b|traceback \(most|an error occurred|cannot\b|could not\b|unable to\b|permission denied)|^[^\n]{0,40}\[Errno \d+\]|^[^\n]{0,80}: command not found/i;
const EXIT_CODE = /\bexit(?:ed with)?[ _](?:code|status)"?:? ?(-?\d+)|<returncode>(-?\d+)</i;

/** For formats with no failure flag: whether a result announces itself as an error. */
export function readsAsFailure(output: string): boolean {
  const text = output.trim();
  const json = text.startsWith("{") ? parseIfJson(text) : undefined;
  if (isObject(json)) {
    const code = json.exit_code ?? json.exitCode ?? json.returncode ?? 0;
    return (
      Boolean(json.error ?? json.isError) ||
      json.status === "error" ||
      json.success === false ||
      code !== 0
    );
  }
  const code = EXIT_CODE.exec(text.slice(0, 100)) ?? EXIT_CODE.exec(text.slice(-500));
  return code ? Number(code[1] ?? code[2]) !== 0 : FAILURE_OPENING.test(text.slice(0, 200));
}

const ROLE_ALIASES: Record<string, string> = { human: "user", ai: "assistant", model: "assistant" };

/** Logs that people assemble themselves spell roles in many ways. */
export function roleOf({ role }: JsonObject): string {
  const name = (asString(role) ?? "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s.:]/g, "");
  return Object.hasOwn(ROLE_ALIASES, name) ? (ROLE_ALIASES[name] as string) : name;
}
