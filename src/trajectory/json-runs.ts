import { isAceError } from "../errors.js";
import { isObject, type JsonObject } from "../text/json.js";
import { Misreads } from "./misreads.js";
import type { DocumentReader, EventReader, JsonReader } from "./reader.js";
import { isResponsesOnly } from "./readers/responses-items.js";
import type { Transcript } from "./transcript.js";

/** Sorts a stream of JSON values into runs, and gives each to the reader of its format. */
export class RunSplitter {
  /** Values that no reader claimed, and some of their keys, to show to the user. */
  unknown = 0;
  unknownKeys: string[] = [];
  /** Whether any value was in a known format. */
  recognised = false;
  readonly misreads = new Misreads();
  private reader: EventReader | undefined;
  private records: JsonObject[] = [];
  /** Messages that stand bare, in an array or one to a line. */
  private messages: JsonObject[] = [];

  /** `refuse` is told of a document that is in a known format, and breaks its rules. */
  constructor(
    private readonly readers: readonly JsonReader[],
    private readonly refuse: (why: string) => void,
  ) {}

  *push(value: unknown): Generator<Transcript> {
    if (Array.isArray(value)) {
      yield* this.flush();
      for (const element of value) yield* this.push(element);
      yield* this.flush();
    } else if (isObject(value)) yield* this.pushRecord(value);
    else this.unknown++;
  }

  *flush(): Generator<Transcript> {
    const { reader, records, messages } = this;
    this.reader = undefined;
    this.records = [];
    this.messages = [];
    if (reader) yield* this.misreads.check(reader.read(records), records);
    if (messages.length > 0) yield* this.pushRecord({ messages });
  }

  /** What `flush` would give now. */
  peek(): Transcript[] {
    const copy = new RunSplitter(this.readers, () => undefined);
    [copy.reader, copy.records, copy.messages] = [this.reader, this.records, this.messages];
    return [...copy.flush()];
  }

  private *pushRecord(record: JsonObject): Generator<Transcript> {
    const reader = this.reader?.claims(record)
      ? this.reader
      : this.readers.find((each) => each.claims(record));
    if (!reader) {
      if (this.reader?.continues?.(record, this.records)) this.records.push(record);
      else yield* this.pushUnclaimed(record);
      return;
    }
    this.recognised = true;
    if (!("startsRun" in reader)) {
      yield* this.flush();
      yield* this.readDocument(reader, record);
      return;
    }
    if (reader !== this.reader || reader.startsRun(record, this.records)) yield* this.flush();
    this.reader = reader;
    this.records.push(record);
  }

  private readDocument(reader: DocumentReader, document: JsonObject): Transcript[] {
    try {
      return this.misreads.check(reader.read(document), document);
    } catch (error) {
      if (!isAceError(error, "bad-input")) throw error;
      this.refuse(error.message);
      return [];
    }
  }

  private *pushUnclaimed(record: JsonObject): Generator<Transcript> {
    if (isMessage(record)) {
      // A system prompt is what opens a conversation, if the first one had any.
      const opensAnother =
        record.role === "system" &&
        this.messages[0]?.role === "system" &&
        record.content === this.messages[0].content;
      if (this.reader || opensAnother) yield* this.flush();
      this.messages.push(record);
    } else if (this.unknown++ === 0) this.unknownKeys = Object.keys(record).slice(0, 6);
  }
}

/** Whether a value, or an element of it, is in the format of one of these readers. */
export function isKnown(value: unknown, readers: readonly JsonReader[]): boolean {
  if (Array.isArray(value)) return value.some((element) => isKnown(element, readers));
  return isObject(value) && (isMessage(value) || readers.some((reader) => reader.claims(value)));
}

function isMessage(record: JsonObject): boolean {
  const hasBody = "content" in record || "tool_calls" in record || "function_call" in record;
  return (typeof record.role === "string" && hasBody) || isResponsesOnly(record);
}
