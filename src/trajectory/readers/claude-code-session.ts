import { asName, asObject, asString, isObject, type JsonObject } from "../../text/json.js";
import { textOf } from "../content.js";
import { idOfSession } from "../given.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { isHarnessTurn, readAnthropicMessage } from "./anthropic-blocks.js";
import { firstRecord } from "./first-record.js";

const FORMAT = "claude-code-session";
// These name no session, so after `cat` they could belong to either neighbour.
const UNOWNED = ["summary", "file-history-snapshot"];
// The first is shown only to the user. The second is a part of a file that has changed.
const NOT_FOR_THE_MODEL = ["hook_system_message", "edited_text_file"];

const firstOwned = firstRecord(({ sessionId }) => sessionId);
const firstTurn = firstRecord(({ message }) => message);
const firstWithUuid = firstRecord(({ uuid }) => uuid);

export const claudeCodeSession: EventReader = {
  format: FORMAT,

  claims: ({ type, sessionId, leafUuid, messageId }) =>
    typeof type === "string" &&
    (typeof sessionId === "string" ||
      (UNOWNED.includes(type) && (leafUuid ?? messageId) !== undefined)),

  startsRun(record, run) {
    const first = firstOwned(run);
    if (!first || !record.sessionId) return false;
    if (record.sessionId !== first.sessionId) return true;
    const opening = firstTurn(run);
    // A sub-agent's own file shares its parent's session id. So does the same file, given twice.
    const repeats = record.uuid !== undefined && record.uuid === firstWithUuid(run)?.uuid;
    return repeats || Boolean(record.message && opening && ownAgent(opening) !== ownAgent(record));
  },

  read(records) {
    const transcript = new Transcript(FORMAT);
    const owned = records.filter(({ sessionId }) => sessionId);
    const opening = owned.find(({ message }) => message);
    const agent = opening?.isSidechain ? (ownAgent(opening) ?? "sub-agent") : undefined;
    transcript.trajectory.agent = agent;
    if (owned.some(({ entrypoint }) => /sdk|action|mcp/.test(asString(entrypoint) ?? "")))
      transcript.trajectory.headless = true;
    transcript.ownId = ["claude-code", asName(owned[0]?.sessionId), ...(agent ? [agent] : [])];
    transcript.session = idOfSession(asName(owned[0]?.sessionId), agent);
    const seen = new Set<unknown>();
    for (const record of owned) {
      transcript.consume(record);
      readContext(transcript, record);
      const data = asObject(record.data);
      const nested = data.type === "agent_progress";
      const turn = nested ? asObject(data.message) : (queuedTurn(record) ?? record);
      if (!isObject(turn.message) || (turn.uuid && seen.has(turn.uuid))) continue;
      seen.add(turn.uuid);
      // Some forks give each copied record a new uuid, and name the old one.
      transcript.origin = asString(asObject(record.forkedFrom).messageUuid ?? turn.uuid);
      const inline = record.isSidechain && !agent ? "sub-agent" : undefined;
      readAnthropicMessage(
        transcript,
        { role: turn.type, ...turn.message },
        {
          agent: nested ? (asString(data.agentId) ?? "sub-agent") : inline,
          fromHarness: isHarnessTurn(turn) || repeatsPlan(turn, transcript),
        },
      );
    }
    return transcript;
  },
};

function readContext(transcript: Transcript, { timestamp, cwd, attachment }: JsonObject): void {
  const { type, tools } = asObject(attachment);
  transcript.describe({ time: timestamp, cwd, tools: type === "prompt_snapshot" && tools });
  transcript.folder = asString(cwd) ?? transcript.folder;
  // Hook context and instruction files are attachments.
  if (!NOT_FOR_THE_MODEL.includes(asName(type))) transcript.promptedWithin(attachment);
}

function ownAgent(record: JsonObject): string | undefined {
  return record.isSidechain ? asString(record.agentId) : undefined;
}

/** What the user types while the agent is working is logged as an attachment, not as a turn. */
function queuedTurn({ attachment, uuid }: JsonObject): JsonObject | undefined {
  const { type, commandMode = "prompt", prompt, origin, isMeta } = asObject(attachment);
  if (type !== "queued_command" || commandMode !== "prompt") return undefined;
  return { type: "user", uuid, origin, isMeta, message: { content: prompt } };
}

/** An approved plan is the model's text. It can only stand in for a task that the log lacks. */
function repeatsPlan(turn: JsonObject, transcript: Transcript): boolean {
  const isPlan =
    turn.planContent !== undefined ||
    textOf(asObject(turn.message).content).startsWith("Implement the following plan:");
  return isPlan && transcript.trajectory.task !== undefined;
}
