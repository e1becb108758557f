import { asObject, asObjects, asString, type JsonObject } from "../../text/json.js";
import { textOf } from "../content.js";
import { splitRefusal, withoutHarnessBlocks } from "../harness.js";
import type { Transcript } from "../transcript.js";

interface Speaker {
  agent?: string;
  /** The message is in the user's turn, but the harness wrote its text. */
  fromHarness?: boolean;
}

/** Whether Claude Code marks this record as written by itself or by another agent. */
export function isHarnessTurn(record: JsonObject): boolean {
  const { isMeta, isSynthetic, isCompactSummary, isVisibleInTranscriptOnly, origin } = record;
  const { kind = "human" } = asObject(origin);
  return Boolean(
    isMeta || isSynthetic || isCompactSummary || isVisibleInTranscriptOnly || kind !== "human",
  );
}

/** Reads one message of Anthropic's Messages API, which several agents' logs embed. */
export function readAnthropicMessage(
  transcript: Transcript,
  message: JsonObject,
  { agent, fromHarness }: Speaker = {},
): void {
  const { role, content, model, id: reply } = message;
  // Claude Code words an API error as a reply from a model of this name.
  const replier = model === "<synthetic>" ? "system" : "assistant";
  for (const block of typeof content === "string"
    ? [{ type: "text", text: content }]
    : asObjects(content)) {
    readBlock(block);
  }

  function readBlock(block: JsonObject): void {
    const type = asString(block.type) ?? "";
    if (type.endsWith("tool_use"))
      transcript.call({ id: block.id, name: block.name, input: block.input, agent, reply });
    else if (type.endsWith("tool_result")) readResult(block);
    else if (type !== "text") return;
    else if (role === "assistant") transcript.say(replier, block.text, agent);
    else if (!fromHarness) transcript.userTurn(block.text, agent);
    else transcript.prompted(textOf(block.text));
  }

  function readResult(block: JsonObject): void {
    // The server's own tools have no flag: their result is an error object, or has an exit code.
    const { error_code, return_code } = asObject(block.content);
    const failed = block.is_error === true || Boolean(error_code ?? return_code);
    const whole = resultText(block);
    // Claude Code may add a folder's instruction file to a result.
    const reminder = whole.indexOf("<system-reminder>");
    if (reminder >= 0) transcript.prompted(whole.slice(reminder));
    const text = withoutHarnessBlocks(whole)
      .replace(/<\/?tool_use_error>/g, "")
      .trim();
    const [output, reason] = failed ? splitRefusal(text) : [text];
    transcript.result({ id: block.tool_use_id, output, failed, agent });
    transcript.say("user", reason);
  }
}

function resultText({ type, content }: JsonObject): string {
  if (type !== "web_search_tool_result" || !Array.isArray(content)) return textOf(content);
  // The pages themselves are encrypted.
  return textOf(asObjects(content).map(({ title, url }) => `${textOf(title)} ${textOf(url)}`));
}
