import { LIMITS } from "../limits.js";
import {
  asObject,
  describeIssue,
  endOfObject,
  FIRST_ISSUE,
  isTooDeep,
  parseIfJson,
} from "../text/json.js";
import { unicodeEscaped } from "../text/plain.js";
import { DELTA_VERSION, type Delta, deltaSchema } from "./delta.js";

const TRAILER_KEY = "Ace-Delta:";

// Each match is inside a JSON string, where a \u escape means the same to a reader and nothing to
// a forge, a CI server, a Markdown renderer or a tool that re-wraps lines.
const ACTIVE = new RegExp(
  [
    /[#@<\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u,
    /(?! )\s|(?<= ) /u,
    /(?<=ace-delta):/u,
    /(?<=\bgh)-(?=\d)|!(?=\d)|(?<=\/(?:issues|pull|merge_requests))\/(?=\d)/u,
    /\[(?=(?:skip|ci|no|actions)[ _-])|(?<=no)_(?=ci)/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu",
);

export function formatTrailer(delta: Delta): string {
  return `${TRAILER_KEY} ${JSON.stringify(delta).replace(ACTIVE, unicodeEscaped)}`;
}

export interface Trailers {
  deltas: Delta[];
  /** Why each of the other trailers could not be read. */
  unread: string[];
}

/** Finds trailers anywhere in a message: a squash merge indents them and may re-wrap them. */
export function readTrailers(message: string): Trailers {
  const found: Trailers = { deltas: [], unread: [] };
  for (const rest of message.split(TRAILER_KEY).slice(1)) {
    const text = rest
      .split(/\r?\n/)
      .map((line) => line.trim())
      .join(" ")
      .trimStart();
    if (!text.startsWith("{")) continue;
    const json = parseIfJson(text.slice(0, Math.max(0, endOfObject(text, 0))));
    const { v } = asObject(json);
    const parsed = deltaSchema.safeParse(json, FIRST_ISSUE);
    if (parsed.success) found.deltas.push(parsed.data);
    else if (typeof v === "number" && v > DELTA_VERSION) {
      found.unread.push(`a delta in format ${v}, which needs a newer ace`);
    } else if (isTooDeep(text)) {
      found.unread.push(`a trailer that is nested past the limit of ${LIMITS.nesting} levels`);
    } else {
      const fault = json === undefined ? "it is not JSON" : describeIssue(parsed.error);
      found.unread.push(`a damaged trailer (${fault})`);
    }
  }
  return found;
}
