import { parseIfJson } from "../text/json.js";
import { textOf } from "../trajectory/content.js";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** As `parseIfJson`, but a whole number that a float would round becomes a string of its digits. */
export function parseKeepingDigits(text: string): unknown {
  const value = parseIfJson(text);
  if (value === undefined || !/\d{16}/.test(text)) return value;
  const isTooLong = (token: string): boolean =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) => (isTooLong(token) ? `"${token}"` : token)),
  );
}

/** A list of strings stays JSON, as a task's answer does. In a log it would be lines of text. */
export function answerText(answer: unknown): string {
  const isList = Array.isArray(answer) && answer.every((item) => typeof item === "string");
  return isList ? JSON.stringify(answer) : textOf(answer);
}
