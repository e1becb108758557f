import { asObject, asString, type JsonObject, parseIfJson } from "../../text/json.js";
import { isShellTool, readsAsFailure } from "../content.js";
import { withoutHarnessBlocks } from "../harness.js";
import { readsAsShellFailure } from "./shell-failure.js";

/** A call as SpecStory shows it. With no output, the file does not say how it ended. */
export interface StoryCall {
  name: string;
  input: string;
  output?: string;
  failed?: boolean;
}

const NAME = /data-tool-name="([^"\n]{1,200})"|Tool use: \*\*([^*\n]{1,200})\*\*/;
const TAGS = /^ {0,20}(?:<\/?(?:tool-use|details)\b[^>\n]{0,400}>){1,2}|<\/details>$/gm;
const LABEL = /^\*{0,2}(Result|Output|Error):\*{0,2}$/;
const FENCE = /^(`{3,20})([^`]{0,100})$/;
const SHELL_LANGUAGE = /^(?:bash|sh|shell|zsh|powershell|cmd)$/;
const CODEX_HEADER =
  /^(?:(?:Chunk ID|Wall time|Exit code|Original token count|Total output lines|Process)\b.{0,200}\n){1,6}Output:\n?/;
const REFUSED = /^(?:<tool_use_error>|The user doesn't want to |\[Request interrupted)/;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };
// The oldest files name no tool, and show only what it did.
const UNNAMED: [opening: RegExp, name: string][] = [
  [/^Read file: /, "read_file"],
  [/^<details>\s{0,40}<summary>Listed /, "list_dir"],
  [/^<details>\s{0,40}<summary>Searched codebase /, "codebase_search"],
  [/^<details>\s{0,40}<summary>Grep search /, "grep_search"],
  [/^<details>\s{0,40}<summary>Searched (?:files|for files) /, "file_search"],
  [/^(?:<details>\s{0,40}<summary>Edit file: |```diff\n)/, "edit_file"],
  [/^```bash\n/, "run_terminal_cmd"],
];

/** The tool that a part of a reply shows at work, if it is not just prose. */
export function unnamedTool(lines: readonly string[]): string | undefined {
  const opening = lines.slice(0, 2).join("\n");
  const name = UNNAMED.find(([pattern]) => pattern.test(opening))?.[1];
  return name === "run_terminal_cmd" && lines.at(-1) !== "```" ? undefined : name;
}

/** Each agent's calls are shown in another way, and the ways changed between versions. */
export function storyCall(lines: readonly string[], tool?: string): StoryCall {
  const whole = lines.join("\n");
  const [, tagged, bold] = NAME.exec(whole.slice(0, 1000)) ?? [];
  const name = tool ?? tagged ?? bold ?? "tool";
  const { summary, body } = summaryAndBody(whole.replace(TAGS, "").trim());
  const { given, fenced, label, printed } = partsOf(body.split("\n").filter(Boolean), name);
  const isCutOff = whole.startsWith("<tool-use ") && !whole.endsWith("</tool-use>");
  if (!isShellTool(name)) {
    // Where the summary says what was asked, what follows it is the answer.
    const input = summary || given.join("\n").trim();
    const text = printed ?? (summary ? given.join("\n") : "");
    const [first = ""] = text.split("\n", 1);
    const failed = label === "Error" || REFUSED.test(text) || readsAsFailure(first);
    return { name, input, ...(!isCutOff && { output: cleaned(text), failed }) };
  }
  const parameters = asObject(parseIfJson(fenced.get("json") ?? ""));
  const script = [...fenced].find(([language]) => SHELL_LANGUAGE.test(language))?.[1];
  const input = script ?? commandIn(parameters) ?? commandShown(summary, given.join("\n"));
  const { exitCode } = asObject(parameters.terminalCommandState);
  // VS Code keeps the exit code with the parameters, and its "result" is no output.
  if (typeof exitCode === "number") {
    const output = asString(asObject(parameters.terminalCommandOutput).text) ?? "";
    return {
      name,
      input,
      output: `Exit code ${exitCode}\n${output}`.trim(),
      failed: exitCode !== 0,
    };
  }
  // Only for Claude Code does a missing output mean that the command ran and printed nothing.
  if (isCutOff || "commandLine" in parameters || (printed === undefined && name !== "Bash"))
    return { name, input };
  return { name, input, ...shellResult(printed ?? "", label === "Error") };
}

function summaryAndBody(text: string): { summary: string; body: string } {
  const closing = text.startsWith("<summary>") ? text.indexOf("</summary>") : -1;
  const end = closing < 0 && /^(?:Tool use|Read file): /.test(text) ? text.search(/\n|$/) : closing;
  if (end < 0) return { summary: "", body: text };
  const summary = text
    .slice(0, end)
    .replace(/^(?:<summary>)?(?:Tool use: \*\*[^*]{1,200}\*\*)?/, "");
  const body = text.slice(end).replace(/^<\/summary>/, "");
  return { summary: summary.replace(/^ •/, "").trim(), body };
}

/** Parts what a tool was given from what it printed. The output may hold fences of its own. */
function partsOf(
  lines: readonly string[],
  tool: string,
): { given: string[]; fenced: Map<string, string>; label?: string; printed?: string } {
  const fenced = new Map<string, string>();
  for (let at = 0; at < lines.length; at++) {
    const label = LABEL.exec(lines[at] ?? "")?.[1];
    const [, fence, language = ""] = FENCE.exec(lines[at] ?? "") ?? [];
    const isFile = tool === "Write" && fenced.size === 0;
    if (label || (fence && /^(?:text)?$/.test(language) && !isFile)) {
      const rest = lines.slice(label ? at + 1 : at);
      const closing = FENCE.exec(rest[0] ?? "")?.[1];
      const end = closing ? rest.lastIndexOf(closing) : -1;
      const printed = rest.slice(closing ? 1 : 0, end > 0 ? end : undefined).join("\n");
      return { given: lines.slice(0, at), fenced, label, printed };
    }
    if (!fence) continue;
    const end = lines.indexOf(fence, at + 1);
    if (end < 0) break;
    if (!fenced.has(language)) fenced.set(language, lines.slice(at + 1, end).join("\n"));
    at = end;
  }
  return { given: [...lines], fenced };
}

function commandIn({ command, commandLine }: JsonObject): string | undefined {
  const text = asString(command ?? asObject(commandLine).original);
  return text && unescaped(text);
}

function commandShown(summary: string, given: string): string {
  if (summary.startsWith("Run command: ")) return unescaped(summary.slice("Run command: ".length));
  const listed = /^- (?:command|cmd): `([\s\S]{1,20000}?)`$/m.exec(given.slice(0, 21_000))?.[1];
  const line = [...given.split("\n"), summary].findLast(
    (each) => each.startsWith("`") && each.endsWith("`"),
  );
  const command = listed ?? line?.slice(1, -1) ?? summary;
  // Codex gave a command as a list of words.
  return /^\[\w{0,4}sh -l?c /.test(command)
    ? command.slice(command.indexOf("c ") + 2, -1)
    : command.replace(/^\w{0,4}sh -lc /, "");
}

function shellResult(text: string, isError: boolean): Pick<StoryCall, "output" | "failed"> {
  const header = CODEX_HEADER.exec(text)?.[0] ?? "";
  if (header.includes("Process running")) return {};
  const code = /(?:Exit code:|exited with code) (-?\d{1,10})/.exec(header)?.[1];
  const output = cleaned(text.slice(header.length));
  if (code === "0") return { output, failed: false };
  if (code) return { output: `Exit code ${code}\n${output}`, failed: true };
  return { output, failed: isError || REFUSED.test(text) || readsAsShellFailure(output) };
}

function cleaned(output: string): string {
  return withoutHarnessBlocks(output)
    .replace(/<\/?tool_use_error>/g, "")
    .trim();
}

function unescaped(html: string): string {
  return html.replace(/&(amp|lt|gt|quot|#39);/g, (_, name: string) => ENTITIES[name] ?? "");
}
