import { asObject, asString, endOfObject, parseIfJson } from "../../text/json.js";
import { readsAsShellFailure } from "./shell-failure.js";

const WORDS_TAG = /<(task|user_message|feedback|answer)>/;
const LEAD_IN =
  /^(?:The user (?:denied|approved|has provided|provided)|You seem to be having trouble|New (?:instructions for task continuation|message to respond to)|\[TASK RESUMPTION\])/;
const JSON_LEAD_IN = /^\{"status":"(denied|approved|guidance)"[,}]/;
const FAILURE =
  /^(?:The tool execution failed|The user denied this|\{"status":"(?:error|denied)"|Error\b|Unable to apply|Missing value for required|Access to [^\n]* is blocked by|The command was (?:terminated|cancelled)|Working directory '|Command failed to execute|(?:<files>\s*)?<file><path>[^<]*<\/path><error>)|^[^\n]*\n*<error_details>/;
const COMMAND = /^Command (?:executed|failed with exit|terminated|is still running)/;
const OUTPUT_HEADING = /\n(?:Output|Preview|Here's the output so far):\n?/;
const FOLDER = /^# Current Work(?:ing|space) Directory \((.{1,1000})\) Files$/m;
const ISO_TIME = /^Current time in ISO 8601 UTC format: (\S{1,40})/m;
// The local time is in the user's own format. Only the American one is sure to put the month first.
const LOCAL_TIME =
  /^# Current Time\n([\d/]{8,10}, [\d:]{7,8})\s([AP]M) \([^\n]{0,60}, UTC([+-]\d\d?):(\d\d)\)/m;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/** The time and the folder, from the `<environment_details>` that end a turn. */
export function environmentIn(details: string): { time?: string | number; cwd?: string } {
  const [, clock, half, hours, minutes] = LOCAL_TIME.exec(details) ?? [];
  const local = clock && Date.parse(`${clock} ${half} GMT${hours}:${minutes}`);
  return { time: ISO_TIME.exec(details)?.[1] ?? local, cwd: FOLDER.exec(details)?.[1] };
}

/** Parts a reply into its prose and the calls that it writes as XML. */
export function xmlCalls(
  text: string,
  tools: ReadonlySet<string>,
): { prose: string; calls: { name: string; input: Record<string, string> }[] } {
  const calls = [];
  let prose = "";
  let at = 0;
  for (const { 0: tag, 1: name = "", index } of text.matchAll(/<(\w{1,60})>(?=\s{0,200}<)/g)) {
    if (index < at || !tools.has(name)) continue;
    const closing = text.indexOf(`</${name}>`, index);
    const end = closing < 0 ? text.length : closing;
    prose += text.slice(at, index);
    calls.push({ name, input: parameters(text.slice(index + tag.length, end)) });
    at = end + tag.length + 1;
  }
  return { prose: (prose + text.slice(at)).replace(/<\/?thinking>/g, ""), calls };
}

function parameters(xml: string): Record<string, string> {
  const found = new Map<string, string>();
  let at = 0;
  for (const { 0: tag, 1: name = "", index } of xml.matchAll(/<(\w{1,60})>/g)) {
    if (index < at) continue;
    // A file's content is not escaped, and may hold its own closing tag.
    const closing =
      name === "content" ? xml.lastIndexOf("</content>") : xml.indexOf(`</${name}>`, index);
    at = closing < index ? xml.length : closing;
    const value = xml.slice(index + tag.length, at).trim();
    const decode = (entity: string): string => ENTITIES[entity] ?? entity;
    found.set(name, name === "command" ? value.replace(/&(?:amp|lt|gt);/g, decode) : value);
  }
  return Object.fromEntries(found);
}

/**
 * Takes a person's words out of a block. Files and output can hold the same tags, so these count
 * only behind the harness's own lead-in, or at the start of a block that `mayOpenWithWords`.
 */
export function splitWords(
  text: string,
  mayOpenWithWords: boolean,
): { words?: string; rest: string } {
  const status = JSON_LEAD_IN.exec(text)?.[1];
  const jsonEnd = status ? endOfObject(text, 0) : -1;
  if (jsonEnd > 0) {
    const words = asString(asObject(parseIfJson(text.slice(0, jsonEnd))).feedback);
    const rest = status === "denied" ? "The user denied this operation." : text.slice(jsonEnd);
    return { words, rest: rest.trim() };
  }
  // A person can cut in while a command runs. Their words then close the block.
  const last = text.startsWith("Command is still running")
    ? /<\/(feedback|user_message)>$/.exec(text.slice(-20))?.[1]
    : undefined;
  const opening = WORDS_TAG.exec(text);
  const isLed = LEAD_IN.test(text) || (mayOpenWithWords && opening?.index === 0);
  const tag = last ?? (isLed ? opening?.[1] : undefined);
  const start = last ? text.lastIndexOf(`<${tag}>`) : (opening?.index ?? -1);
  const end = tag && start >= 0 ? text.indexOf(`</${tag}>`, start) : -1;
  if (!tag || end < 0) return { rest: text };
  // The result of an approved call follows the approval.
  const isApproval = text.startsWith("The user approved");
  const rest = isApproval ? text.slice(end + tag.length + 3) : text.slice(0, start);
  return { words: text.slice(start + tag.length + 2, end), rest: rest.trim() };
}

/** A result without the harness's heading, and what the heading said. */
export function bareResult(
  tool: string,
  text: string,
): { output: string; failed: boolean; running?: boolean } {
  if (tool !== "execute_command" || !COMMAND.test(text))
    return { output: text, failed: FAILURE.test(text.slice(0, 600)) };
  const divider = OUTPUT_HEADING.exec(text);
  const heading = text.slice(0, divider?.index);
  const output = divider ? text.slice(divider.index + divider[0].length).trim() : "";
  if (heading.startsWith("Command is still")) return { output, failed: false, running: true };
  const code = /\bexit code:? (-?\d+)/i.exec(heading)?.[1];
  // Cline long gave no exit code.
  const failed = code ? code !== "0" : /by signal/.test(heading) || readsAsShellFailure(output);
  return { output, failed };
}
