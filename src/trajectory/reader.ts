import type { JsonObject } from "../text/json.js";
import type { Transcript } from "./transcript.js";

/** For a format in which one JSON value holds whole runs. */
export interface DocumentReader {
  format: string;
  claims(document: JsonObject): boolean;
  read(document: JsonObject): Transcript | Transcript[];
}

/** For a format in which a run is a series of JSON records. */
export interface EventReader {
  format: string;
  claims(record: JsonObject): boolean;
  /** Whether a record that no reader claims belongs to the present run. It cannot open one. */
  continues?(record: JsonObject, run: readonly JsonObject[]): boolean;
  /** Whether this record opens another run, given the records of the present one. */
  startsRun(record: JsonObject, run: readonly JsonObject[]): boolean;
  read(records: readonly JsonObject[]): Transcript | Transcript[];
}

export interface TextReader {
  format: string;
  /** A line that only opens this program's logs, where it has one. */
  opening?: RegExp;
  /** Another program's opening line in this log is only something that a tool printed. */
  quotesLogs?: true;
  claims(lines: readonly string[]): boolean;
  read(lines: readonly string[]): Transcript | Transcript[];
}

export type JsonReader = DocumentReader | EventReader;
