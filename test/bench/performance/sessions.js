// A large folder of real sessions, and the least that any program could spend on reading it.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { corpusFile, scratch, timed } from "./workbench.js";

// The ids of sessions, records, replies and calls. The part that stays tells their kind.
const ID =
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<=\b(?:toolu|call|msg|req|rs|fc)_)[A-Za-z\d]{16,}|(?<="(?:id|parentId|agentId)":")[\da-f]{7,20}(?=")/g;

/** Each id gets another of the same shape, so that no copy is a fork of another. */
function withFreshIds(text, copy) {
  return text.replace(ID, (id) => {
    const digits = createHash("sha512").update(`${copy} ${id}`).digest("hex");
    return id.replace(/[^-]/g, (_, at) => digits[at % digits.length]);
  });
}

/** Writes whole copies of the corpus's histories as plain files, until they make this many MB. */
export function distinctSessions(megabytes = 150, folder = join(scratch, `sessions-${megabytes}`)) {
  const histories = corpusFile("histories");
  const originals = readdirSync(histories, { recursive: true })
    .filter((path) => path.endsWith(".jsonl.gz"))
    .sort()
    .map((path) => gunzipSync(readFileSync(join(histories, path))).toString());
  if (originals.length === 0) throw new Error(`${histories} holds no sessions.`);
  mkdirSync(folder, { recursive: true });
  let [bytes, files] = [0, 0];
  for (let copy = 0; bytes < megabytes * 1024 * 1024; copy++)
    for (const original of originals) {
      const session = Buffer.from(withFreshIds(original, copy));
      writeFileSync(join(folder, `${String(++files).padStart(5, "0")}.jsonl`), session);
      bytes += session.length;
    }
  return { folder, bytes, files };
}

const BARE_PARSE = `
const { readdirSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const folder = process.argv[1];
let records = 0;
for (const name of readdirSync(folder))
  for (const line of readFileSync(join(folder, name), "utf8").split("\\n"))
    if (line && JSON.parse(line)) records++;
console.log(records);
`;

/** Times a process that gives each line to `JSON.parse` and does nothing else. */
export const bareParse = (folder) => timed(process.execPath, ["-e", BARE_PARSE, folder]);
