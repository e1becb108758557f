import published from "../../schema/config.schema.json" with { type: "json" };
import { isObject } from "../text/json.js";
import type { Config } from "./schema.js";

/**
 * Whether a config is valid beyond doubt, by the JSON Schema that is generated from zod's. Loading
 * zod takes as long as the rest of a render, so it is left to judge whatever does not pass here.
 */
export function isPlainlyValid(value: unknown): value is Config {
  // This is the one rule that a JSON Schema cannot state.
  return fits(value, published) && ((value as Config).redact ?? []).every(isUsablePattern);
}

function fits(value: unknown, schema: unknown): boolean {
  return (
    isObject(schema) &&
    Object.entries(schema).every(([keyword, rule]) => obeys(value, keyword, rule))
  );
}

function obeys(value: unknown, keyword: string, rule: unknown): boolean {
  switch (keyword) {
    case "$schema":
    case "title":
    case "description":
    // No key passes `properties` unless it is listed there.
    case "additionalProperties":
      return true;
    case "type":
      return rule === typeOf(value);
    case "properties":
      return (
        isObject(value) &&
        isObject(rule) &&
        Object.entries(value).every(
          ([key, each]) => Object.hasOwn(rule, key) && fits(each, rule[key]),
        )
      );
    case "required":
      return isObject(value) && Array.isArray(rule) && rule.every((key) => key in value);
    case "items":
      return Array.isArray(value) && value.every((each) => fits(each, rule));
    case "enum":
      return Array.isArray(rule) && rule.includes(value);
    case "pattern":
      return typeof value === "string" && new RegExp(String(rule)).test(value);
    case "minItems":
    case "minLength":
      return (Array.isArray(value) || typeof value === "string") && value.length >= Number(rule);
    case "minimum":
      return typeof value === "number" && value >= Number(rule);
    case "exclusiveMinimum":
      return typeof value === "number" && value > Number(rule);
    case "maximum":
      return typeof value === "number" && value <= Number(rule);
    default:
      return false;
  }
}

function typeOf(value: unknown): string {
  if (Number.isInteger(value)) return "integer";
  return Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
}

function isUsablePattern(pattern: string): boolean {
  try {
    return !new RegExp(pattern).test("");
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}
