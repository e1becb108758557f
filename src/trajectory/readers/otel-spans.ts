import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";

/** By dotted name, whether the exporter nested them or not. */
export type Attributes = ReadonlyMap<string, unknown>;

export interface Span {
  raw: JsonObject;
  traceId: string;
  id: string;
  parentId: string;
  name: string;
  start: number;
  end: number;
  attributes: Attributes;
  events: { name: string; attributes: Attributes }[];
  /** Set if the span failed, though maybe to no text. */
  error: string | undefined;
}

/** The spans in an OTLP request, a Tempo trace, a list, or a record that is one span. */
export function rawSpansIn(record: JsonObject): JsonObject[] {
  const { resourceSpans, resource_spans, batches, spans, data, trace } = record;
  const resources = resourceSpans ?? resource_spans ?? batches ?? asObject(trace).resourceSpans;
  const nested = asObjects(resources)
    .flatMap((each) =>
      asObjects(each.scopeSpans ?? each.scope_spans ?? each.instrumentationLibrarySpans),
    )
    .flatMap((scope) => asObjects(scope.spans));
  if (nested.length > 0) return nested;
  return isSpan(record) ? [record] : asObjects(spans ?? data).filter(isSpan);
}

function contextOf(raw: JsonObject): JsonObject {
  return { ...raw, ...asObject(raw.context ?? raw._spanContext) };
}

function isSpan(raw: JsonObject): boolean {
  if (typeof raw.name !== "string" || typeof raw.attributes !== "object") return false;
  const { traceId, trace_id } = contextOf(raw);
  return (traceId ?? trace_id) !== undefined;
}

export function spanOf(raw: JsonObject): Span {
  const context = contextOf(raw);
  const parent = asObject(raw.parent ?? raw.parentSpanContext);
  const attributes = attributesOf(raw.attributes);
  const events = asObjects(raw.events).map((event) => ({
    name: asString(event.name) ?? "",
    attributes: attributesOf(event.attributes),
  }));
  const status = asObject(raw.status);
  const code = status.code ?? status.status_code ?? raw.status_code;
  const failed = code === 2 || /error$/i.test(asString(code) ?? "") || attributes.has("error.type");
  const thrown = events.find(({ name }) => name.endsWith("exception"))?.attributes;
  const reason = status.message || status.description || raw.status_message;
  const start = timeOf(
    raw.startTimeUnixNano ??
      raw.start_time_unix_nano ??
      raw.start_time ??
      raw.startTime ??
      raw.timestamp,
  );
  const end = timeOf(raw.endTimeUnixNano ?? raw.end_time_unix_nano ?? raw.end_time ?? raw.endTime);
  return {
    raw,
    traceId: idOf(context.traceId ?? context.trace_id),
    id: idOf(context.spanId ?? context.span_id ?? raw.id),
    parentId: idOf(
      raw.parentSpanId ??
        raw.parent_span_id ??
        raw.parent_id ??
        raw.parentId ??
        parent.span_id ??
        parent.spanId,
    ),
    name: asString(raw.name) ?? "",
    start,
    end: end || start,
    attributes,
    events,
    error: failed ? (asString(reason || thrown?.get("exception.message")) ?? "") : undefined,
  };
}

/** Hex, however it was written. An id written as a number has lost digits, but always the same. */
function idOf(value: unknown): string {
  const id = typeof value === "number" ? String(value) : (asString(value) ?? "");
  if (/^(?:[\w+/]{22}==|[\w+/]{11}=)$/.test(id)) return Buffer.from(id, "base64").toString("hex");
  return id.replace(/^0x/, "");
}

/** Only for ordering the spans of one trace, so the unit does not matter. */
function timeOf(value: unknown): number {
  if (Array.isArray(value)) return timeOf(value[0]) * 1e9 + timeOf(value[1]);
  if (typeof value !== "string") return typeof value === "number" ? value : 0;
  // Date.parse drops microseconds, and a tool can start within a millisecond of a reply.
  const micros = Number(`0.${/\.\d{3}(\d{1,6})/.exec(value)?.[1] ?? 0}`);
  return Number(value) || Date.parse(value) + micros || 0;
}

function attributesOf(raw: unknown): Attributes {
  const attributes = new Map<string, unknown>();
  const add = (key: string, value: unknown): void => {
    if (value === null || value === undefined) return;
    attributes.set(key, value);
    if (typeof value !== "object") return;
    for (const [inner, each] of Object.entries(value)) add(`${key}.${inner}`, each);
  };
  for (const [key, value] of Object.entries(isObject(raw) ? raw : fromPairs(raw))) add(key, value);
  return attributes;
}

function fromPairs(pairs: unknown): JsonObject {
  return Object.fromEntries(
    asObjects(pairs).map(({ key, value }) => [asName(key), unboxed(value)]),
  );
}

/** OTLP wraps each value in an object whose one key names its type. */
function unboxed(boxed: unknown): unknown {
  if (!isObject(boxed)) return boxed;
  const [type = "", value] = Object.entries(boxed)[0] ?? [];
  if (type.startsWith("array")) return asObjects(asObject(value).values).map(unboxed);
  return type.startsWith("kvlist") ? fromPairs(asObject(value).values) : value;
}

export function firstOf(attributes: Attributes, ...keys: string[]): unknown {
  return keys.map((key) => attributes.get(key)).find((value) => value !== undefined);
}

/** The items of a list that was flattened to `prefix.0.field`, `prefix.1.field` and so on. */
export function listAt(attributes: Attributes, prefix: string): Attributes[] {
  const items = new Map<number, Map<string, unknown>>();
  for (const [key, value] of attributes) {
    const found = key.startsWith(prefix) && /^\.(\d{1,9})\./.exec(key.slice(prefix.length));
    if (!found) continue;
    const index = Number(found[1]);
    const item = items.get(index) ?? new Map<string, unknown>();
    items.set(index, item.set(key.slice(prefix.length + found[0].length), value));
  }
  return [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
}
