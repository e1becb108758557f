import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import type { Bullet } from "../bullet.js";
import type { Foreign } from "./foreign.js";

/**
 * kayba's skillbooks, old and new, ace-playbook's files, and ace's own JSON. Null for anything
 * else.
 */
export function fromJson(json: unknown): Foreign | null {
  const { skills, bullets: listed } = asObject(json);
  const held = Array.isArray(json) ? json : (skills ?? listed);
  if (!Array.isArray(held) && !isObject(held)) return null;
  const entries = Array.isArray(held)
    ? asObjects(held)
    : Object.entries(held).map(([id, entry]) => ({ id, ...asObject(entry) }));
  const bullets = entries.map(readEntry);
  // A list of chat messages has `content` too.
  if (bullets.some(({ text }) => text === "") || entries.some((entry) => "role" in entry))
    return null;
  if (Array.isArray(held) && entries.length < held.length) return null;
  return { format: "json", bullets, sections: [], problems: [], otherLines: 0 };
}

function readEntry(entry: JsonObject): Bullet {
  const count = (name: string): number =>
    Math.max(0, Math.trunc(Number(asName(entry[name] ?? entry[`${name}_count`])) || 0));
  const words = (value: unknown): string[] =>
    (Array.isArray(value) ? value : []).flatMap((each) => {
      const word = asString(each)?.trim() ?? "";
      // Only a scope may hold commas.
      return word.replace(word.startsWith("paths=") ? /\s+|::/g : /[\s,]+|::/g, "-") || [];
    });
  const parts = [entry.content ?? entry.text, entry.issue, entry.insight].flatMap(
    (part) => asString(part)?.trim() || [],
  );
  const retired =
    entry.active === false ||
    /^(?:invalid|inactive|deleted|deprecated)$/.test(asName(entry.status));
  return {
    id: asString(entry.id) ?? "",
    section: asString(entry.section) ?? "",
    text: parts.join("\n"),
    helpful: count("helpful"),
    harmful: count("harmful"),
    flags: [...new Set([...words(entry.flags), ...(retired ? ["deprecated"] : [])])],
    tags: words(entry.tags ?? entry.keywords),
  };
}
