import { jsonLines } from "../support/sandbox.js";

export const SAMPLES = Object.values(
  import.meta.glob("./samples/*.ts", { eager: true, import: "default" }),
).flat();

/** A sample's log as its agent would write it. */
export const saved = ({ json, jsonl, text }) =>
  text ?? (jsonl ? jsonLines(jsonl) : `${JSON.stringify(json, null, 2)}\n`);
