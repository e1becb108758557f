import { asObject, type JsonObject } from "../../text/json.js";
import type { Transcript } from "../transcript.js";

/** Notes the facts in a logged request to a model, and in the record that people keep around one. */
export function describeRequest(
  transcript: Transcript,
  record: JsonObject,
  request: JsonObject,
): void {
  const response = asObject(record.response ?? record);
  const { created, created_at } = asObject(response.body ?? response);
  for (const time of [record.start_time, record.startTime, record.timestamp, created ?? created_at])
    transcript.describe({ time });
  transcript.describe({
    cwd: record.cwd,
    taskId: record.task_id ?? record.instance_id,
    tools: request.tools ?? request.functions ?? record.tools ?? response.tools,
  });
}
