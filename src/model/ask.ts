import * as z from "zod";
import { AceError, isAceError } from "../errors.js";
import { describeIssue, endOfObject, type JsonObject, parseIfJson } from "../text/json.js";
import { clip, oneLine } from "../text/plain.js";
import { ServerFault } from "./faults.js";
import type { Model, ModelRequest } from "./model.js";

/** A kind of reply: the shape that is asked for, and the looser one that is accepted. */
export interface ReplyKind<Reply> {
  name: string;
  asked: z.ZodType;
  accepted: z.ZodType<Reply>;
  /** Takes the place of `parseIfJson`. */
  parse?(text: string): unknown;
  /** For a reply that is of use even when it holds no such object. */
  fromProse?(text: string): Reply;
}

// Strict mode, on Azure above all, refuses these keywords.
const UNSUPPORTED = ["$schema", "title", "minimum", "maximum", "exclusiveMinimum"];
const MOST_OPENINGS = 50;

export function strictSchema({ asked }: Pick<ReplyKind<unknown>, "asked">): JsonObject {
  const text = JSON.stringify(z.toJSONSchema(asked), (key, value) =>
    UNSUPPORTED.includes(key) ? undefined : value,
  );
  return JSON.parse(text);
}

/**
 * Some servers ignore the response format, so every prompt shows the shape and every reply is
 * checked.
 */
export async function ask<Reply>(
  model: Model,
  kind: ReplyKind<Reply>,
  prompt: Pick<ModelRequest, "system" | "user" | "repeat">,
): Promise<Reply> {
  try {
    const request = { name: kind.name, schema: strictSchema(kind), ...prompt };
    return parseReply(kind, await model.complete(request));
  } catch (error) {
    if (isAceError(error, "unusable-reply")) model.usage.unusable++;
    if (error instanceof ServerFault && error.fault.kind === "blank")
      throw new AceError("unusable-reply", error.message);
    throw error;
  }
}

/** Finds the object among prose, fences and thinking. A cut-off one is never mended. */
function parseReply<Reply>(kind: ReplyKind<Reply>, reply: string): Reply {
  const { name, accepted, parse = parseIfJson, fromProse } = kind;
  const thinking = reply.trimStart().startsWith("{") ? -1 : reply.indexOf("</think>");
  const text = thinking < 0 ? reply : reply.slice(thinking + "</think>".length);
  const unusable = (why: string): AceError =>
    new AceError("unusable-reply", `The model's ${name} could not be used: ${why}.`);
  let fault = `it is not JSON: "${clip(oneLine(reply), 80)}"`;
  let at = text.indexOf("{");
  for (let tries = 0; at >= 0 && tries < MOST_OPENINGS; tries++) {
    const end = endOfObject(text, at);
    if (end < 0 && /^\{\s*"/.test(text.slice(at, at + 50))) {
      throw unusable("its JSON is cut off");
    }
    const json = end < 0 ? undefined : parse(text.slice(at, end));
    const parsed = accepted.safeParse(json);
    if (parsed.success) return parsed.data;
    if (json !== undefined) fault = describeIssue(parsed.error);
    at = text.indexOf("{", json === undefined ? at + 1 : end);
  }
  if (fromProse && text.trim()) return fromProse(text);
  throw unusable(fault);
}
