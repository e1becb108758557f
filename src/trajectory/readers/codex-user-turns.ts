import { asName, asObject, asObjects, asString, type JsonObject } from "../../text/json.js";
import { textOf } from "../content.js";

const OPENING_TAG = /^<([a-z][\w-]{0,60})(?: [^>\n]{0,300})?>/i;

/**
 * Codex gives its own context the role `user`, each piece inside a tag, and new releases bring new
 * tags. Returns a function that gives a user message's content without those pieces.
 */
export function withoutEnvelopes(records: readonly JsonObject[]): (item: JsonObject) => unknown[] {
  // What a person sends is logged as an event too, and an envelope is not.
  const typed = new Set(records.flatMap(typedIn).map((text) => text.trim()));
  const isEnvelope = (text: string, kind = "unknown"): boolean => {
    if (kind !== "unknown") return !kind.startsWith("user.");
    const tag = OPENING_TAG.exec(text)?.[1];
    if (!tag || !text.endsWith(`</${tag}>`) || typed.has(text)) return false;
    return typed.size > 0 || tag.includes("_");
  };
  return ({ content, internal_chat_message_metadata_passthrough: notes }) => {
    const parts = typeof content === "string" ? [{ text: content }] : asObjects(content);
    const { content_item_kinds: kinds } = asObject(notes);
    const kindAt = (at: number): string | undefined =>
      Array.isArray(kinds) && kinds.length === parts.length ? asString(kinds[at]) : undefined;
    return parts.filter(({ text }, at) => !isEnvelope(textOf(text).trim(), kindAt(at)));
  };
}

function typedIn({ type, payload }: JsonObject): string[] {
  if (type !== "event_msg") return [];
  const event = asObject(payload);
  if (event.type === "user_message") return [textOf(event.message)];
  const item = asObject(event.item);
  return asName(item.type) === "UserMessage"
    ? asObjects(item.content).map(({ text }) => textOf(text))
    : [];
}
