import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { AceError } from "../errors.js";

/** JSON as people write settings: with comments, trailing commas, or nothing in it yet. */
export function parseJsonc(given: string, name: string): unknown {
  const text = given.replace(/^\ufeff/, "");
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new AceError("bad-config", `${name} is nested too deeply to be settings.`);
  }
  const [error] = errors;
  if (!error) return value === undefined ? {} : value;
  const place = `${name}:${text.slice(0, error.offset).split("\n").length}`;
  throw new AceError(
    "bad-config",
    `${place} is not valid JSON (${printParseErrorCode(error.error)}). Mend it first.`,
  );
}
