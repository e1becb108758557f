import { basename } from "node:path";
import { AceError } from "../errors.js";
import { parseIfJson } from "../text/json.js";
import { clip, counted } from "../text/plain.js";
import { BannerWatch } from "./banner.js";
import { FORMATS, JSON_READERS, TEXT_READERS } from "./formats.js";
import { JsonLog, NEVER_ENDS } from "./json-log.js";
import { isKnown } from "./json-runs.js";
import { opensJson } from "./json-values.js";
import { type Bytes, readLines } from "./lines.js";
import type { TextReader } from "./reader.js";
import { hasSpeakers, plainText } from "./readers/plain-text.js";
import { Spool } from "./spool.js";
import { readText } from "./text-logs.js";
import type { Run } from "./trajectory.js";
import type { Transcript } from "./transcript.js";

export interface Log {
  /** How the user would name it: a path as they gave it, or `stdin`. */
  name: string;
  /** It turned up in a folder, where not every text file is a log. */
  found?: boolean;
  /** Tells apart files with one name. */
  place?: string;
  bytes(): Bytes;
}

export interface ReadOptions {
  /** Only this format's readers are tried. */
  format?: string;
  warn(message: string): void;
  /** Told of a part of the log that is broken. The rest is still read. */
  fault(message: string): void;
}

/** Streams the runs in one log, whatever its format. Throws if it holds none. */
export async function* readRuns(log: Log, options: ReadOptions): AsyncGenerator<Run> {
  const parser = new LogParser(log, options);
  for await (const lines of readLines(log.bytes(), log.name)) yield* parser.push(lines);
  yield* parser.end();
}

class LogParser {
  private mode: "undecided" | "json" | "text" = "undecided";
  /** The lines so far, until it is clear that they are JSON, which is streamed. */
  private readonly text = new Spool(() => this.name);
  private readonly json: JsonLog;
  private readonly banner: BannerWatch | null;
  private readonly textReaders: readonly TextReader[];
  private readonly name: string;
  private runs = 0;
  private skipped = 0;
  private faults = 0;

  constructor(
    private readonly log: Log,
    private readonly options: ReadOptions,
  ) {
    const { name } = log;
    this.name = name;
    const isWanted = ({ format }: { format: string }): boolean =>
      (options.format ?? format) === format;
    const jsonReaders = JSON_READERS.filter(isWanted);
    this.textReaders = TEXT_READERS.filter(isWanted);
    this.banner = jsonReaders.length > 0 ? new BannerWatch(name, jsonReaders) : null;
    this.json = new JsonLog(name, jsonReaders, (line, message) => {
      this.faults++;
      options.fault(`${name}:${line}: ${message}`);
    });
  }

  *push(lines: readonly string[]): Generator<Run> {
    let at = 0;
    while (this.mode !== "json" && at < lines.length) {
      const start = this.keep(lines[at++] ?? "");
      if (start === undefined) continue;
      this.mode = "json";
      // The banner's lines go in as blank ones, so that line numbers stay right.
      yield* this.finish(this.json.push(this.takeLines().fill("", 0, start)));
    }
    yield* this.finish(this.json.push(lines.slice(at)));
  }

  /** Keeps a line as text. If it shows that the log is JSON, gives the line where that starts. */
  private keep(line: string): number | undefined {
    this.text.add(`${line}\n`);
    const opensWithJson = this.mode === "undecided" && this.banner && opensJson(line.slice(0, 200));
    if (line.trim()) this.mode = "text";
    return opensWithJson ? 0 : this.banner?.look(line);
  }

  *end(): Generator<Run> {
    const { name, json } = this;
    if (this.mode === "json") yield* this.finish(json.end());
    else if (this.mode === "text") yield* this.finish(this.readAsText());
    if (this.runs === 0) {
      if (this.faults === 0) throw this.whyNoRun();
      return;
    }
    if (json.cutOffAt)
      this.options.warn(`${name}:${json.cutOffAt}: the last record is cut off. The rest is used.`);
    const skipped = this.skipped + json.splitter.unknown;
    if (skipped > 0)
      this.options.warn(`${name}: skipped ${counted(skipped, "record")} of an unknown kind.`);
    if (json.strays > 0)
      this.options.warn(`${name}: skipped ${counted(json.strays, "line")} of text among the JSON.`);
  }

  private takeLines(): string[] {
    return this.text.take().slice(0, -1).split("\n");
  }

  private readAsText(): Transcript[] {
    const { name, textReaders, options } = this;
    if (textReaders.length === 0)
      throw new AceError(
        "unknown-format",
        `${name} is text, and not ${options.format}. Leave out --format.`,
      );
    const lines = this.takeLines().map((line) =>
      line.replaceAll("\u00a0", " ").replaceAll("\0", ""),
    );
    if (this.log.found && !options.format && !/\.(?:log|txt|out)(?:\.gz)?$/i.test(name)) {
      const isLog =
        hasSpeakers(lines) ||
        textReaders.some((reader) => reader !== plainText && reader.claims(lines));
      if (!isLog) throw new AceError("unknown-format", `${name} does not read as a log.`);
    }
    const records = lines.filter(
      (line) => /^\{"/.test(line) && isKnown(parseIfJson(line), JSON_READERS),
    ).length;
    if (records > 1)
      options.warn(
        `${name} is read as text, though ${records} lines look like a JSON log. If they are one, give it apart.`,
      );
    return readText(lines, textReaders);
  }

  private *finish(transcripts: Iterable<Transcript>): Generator<Run> {
    for (const transcript of transcripts) {
      this.skipped += transcript.skipped;
      const run = transcript.toRun(basename(this.name));
      if (!run) continue;
      this.runs++;
      if (this.log.place) run.source.place = this.log.place;
      yield run;
    }
  }

  private whyNoRun(): AceError {
    const { name } = this;
    const { cutOffAt, splitter } = this.json;
    if (this.mode === "undecided")
      return new AceError("no-trajectory", `${name} is empty. Give ace an agent's log.`);
    if (cutOffAt && !splitter.recognised)
      return new AceError("bad-input", `${name}:${cutOffAt}: ${NEVER_ENDS}`);
    if (splitter.recognised || splitter.unknown === 0)
      return new AceError("no-trajectory", `${name} holds no conversation: no task and no step.`);
    const keys =
      splitter.unknownKeys.length > 0
        ? ` (its keys are ${clip(splitter.unknownKeys.join(", "), 200)})`
        : "";
    const { format } = this.options;
    const message = format
      ? `${name} is JSON${keys}, but not in the format ${format}. Leave out --format.`
      : `${name} is JSON in no format that ace knows${keys}. The formats are ${FORMATS.join(", ")}.`;
    return new AceError("unknown-format", message);
  }
}
