import { asObjects, isObject, type JsonObject, parseIfJson } from "../text/json.js";

// `tool_use`, `functionResponse`, `tool-return`, `ToolCallPart` and the like, as a type or a key.
const CALL_OR_RESULT =
  /^(?:[a-z]{1,20}[_.-]){0,3}(?:tool|function)[_.-]?(?:call|use|invocation|request|result|response|return|output)s?(?:[_.-]?(?:output|response|result|block|part|item|event))?$/i;
// Definitions and schemas use the same words, and tell of nothing that happened.
const DEFINITIONS = /^(?:tools|functions|tool_?(?:config|choice|definitions)|properties)$/i;

/** Whether this has the look of a call or a result, in any format, known or not. */
export function isToolBlock(block: JsonObject): boolean {
  const names = (value: unknown): boolean =>
    typeof value === "string" && (CALL_OR_RESULT.test(value) || /^tool$/i.test(value));
  return (
    [block.type, block.kind, block.part_kind, block.role].some(names) ||
    Object.entries(block).some(
      ([key, value]) =>
        CALL_OR_RESULT.test(key) &&
        asObjects([value].flat()).some((inner) => Object.keys(inner).length > 0),
    )
  );
}

/** How many such blocks there are at any depth, also in a string that is all JSON. */
export function countToolBlocks(value: unknown): number {
  let count = 0;
  const left = [value];
  while (left.length > 0) {
    const next = left.pop();
    if (typeof next === "string") {
      if (/^(?:\[\s{0,20})?\{\s{0,20}"/.test(next) && /tool|function/i.test(next))
        left.push(parseIfJson(next));
    } else if (isObject(next) && isToolBlock(next)) count++;
    else if (Array.isArray(next)) for (const element of next) left.push(element);
    else if (isObject(next))
      for (const key of Object.keys(next)) if (!DEFINITIONS.test(key)) left.push(next[key]);
  }
  return count;
}
