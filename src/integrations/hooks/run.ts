import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { AceError, messageOf } from "../../errors.js";
import { findRepository, type Repository } from "../../git/repository.js";
import { playbookOnTrial } from "../../measure/on-trial.js";
import { INSIDE_MODEL_CALL } from "../../model/model.js";
import { type Location, locatePlaybook } from "../../store/location.js";
import { builtFile } from "../../system/own-paths.js";
import { shortHash } from "../../text/hash.js";
import { asString, isObject, type JsonObject } from "../../text/json.js";
import { AFTER_CALLS, AGENT_NAMES } from "./agents.js";
import { type HookCall, playbookOf, replyWith } from "./event.js";
import {
  hookModel,
  inboxOf,
  isDue,
  modelName,
  noteError,
  readNote,
  removeNote,
  writeNote,
} from "./state.js";

const STARTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "BeforeAgent"];
const ENDS = ["SessionEnd", "Stop", "SubagentStop", "AfterAgent"];
/** As long as Codex waits before it ends an idle session. */
const IDLE_MS = 30 * 60_000;

/** Gives the one object that the agent is to be sent. A failure is noted for `ace hook status`. */
export async function runHook(call: HookCall): Promise<JsonObject> {
  const { event } = call;
  const root = playbookOf(call)?.root;
  const repo = root ? await findRepository(root) : null;
  if (!repo || call.env[INSIDE_MODEL_CALL]) return {};
  try {
    if (!AGENT_NAMES.some((name) => name === call.agent))
      throw new AceError(
        "usage",
        `A hook was run for "${call.agent ?? ""}". The agents are ${AGENT_NAMES.join(", ")}.`,
      );
    if (!isObject(event))
      throw new AceError("bad-input", "A hook was given no JSON object on its standard input.");
    return await respond(event, { ...call, cwd: repo.root }, repo);
  } catch (error) {
    noteError(repo, messageOf(error));
    return {};
  }
}

async function respond(event: JsonObject, call: HookCall, repo: Repository): Promise<JsonObject> {
  const name = asString(event.hook_event_name) ?? "";
  const location = locatePlaybook(call.cwd, call.playbook);
  const open = { ...call, warn: (message: string) => noteError(repo, message) };
  if (AFTER_CALLS.includes(name))
    return (await import("./answer-failure.js")).answerFailure(open, event);
  const wasCleared = call.agent === "gemini" && followClearing(event, location, repo);
  if (call.afterClear && !wasCleared) return {};
  // A run that is being measured must not teach.
  const isOnTrial = playbookOnTrial(call.env, call) !== null;
  if (!isOnTrial) {
    if (ENDS.includes(name)) queue(event, call, location, repo);
    if (hasDueLogs(repo)) drainInBackground(repo);
  }
  if (!STARTS.includes(name)) return {};
  const { contextFor, noteGiven, prepareSession } = await import("./start.js");
  const query = call.afterClear ? undefined : asString(event.prompt);
  const holdout = holdoutFor(event, call, location, repo);
  const rendering = await contextFor(open, repo, location, { query, ...holdout });
  const { text, leftOut } = rendering;
  const unnoted =
    !isOnTrial && noteGiven(event, rendering, { agent: call.agent, repo, playbook: location.name });
  const notices =
    name === "SessionStart"
      ? [
          leftOut > 0 && `ace: ${leftOut} of the least useful bullets did not fit in the context.`,
          await prepareSession(open),
        ]
      : [];
  return replyWith(event, text, [...notices, unnoted].filter(Boolean).join("\n"));
}

/** A sub-agent's event has its parent's session id, so nothing withheld comes back by that way. */
function holdoutFor(
  event: JsonObject,
  { agent = "" }: HookCall,
  { path }: Location,
  repo: Repository,
): { holdout: number; key: string } | undefined {
  const holdout = hookModel(repo, agent, path)?.holdout;
  if (!holdout) return undefined;
  const key = asString(event.session_id);
  if (key?.trim()) return { holdout, key };
  noteError(repo, "A hook's event had no session_id, so the holdout withheld nothing from it.");
  return undefined;
}

/** Notes a `/clear`, and gives true for the session's next event. */
function followClearing(event: JsonObject, { path }: Location, repo: Repository): boolean {
  const note = `cleared-${shortHash(asString(event.session_id) ?? "", path)}` as const;
  if (event.hook_event_name === "SessionStart" && event.source === "clear") {
    writeNote(repo, note, { at: new Date().toISOString() });
    return false;
  }
  const wasCleared = readNote(repo, note) !== undefined;
  removeNote(repo, note);
  return wasCleared;
}

function queue(
  event: JsonObject,
  { agent = "", cwd }: HookCall,
  { path }: Location,
  repo: Repository,
): void {
  const name = event.hook_event_name;
  const given = asString(
    name === "SubagentStop" ? event.agent_transcript_path : event.transcript_path,
  );
  const choice = hookModel(repo, agent, path);
  // The settings file comes with a clone, so it is nobody's consent to having their sessions read.
  if (!given || !choice) return;
  const transcript = resolve(asString(event.cwd) ?? cwd, given);
  // Codex's Stop stands in for an end that may not come. Rules are free, and a model is not.
  const waits = agent === "codex" && name === "Stop" && modelName(choice) !== null;
  inboxOf(repo).put(shortHash(transcript, path), {
    transcript,
    playbook: path,
    agent,
    session: asString(event.session_id),
    notBefore: waits ? new Date(Date.now() + IDLE_MS).toISOString() : undefined,
    at: new Date().toISOString(),
    tries: 0,
  });
}

function hasDueLogs(repo: Repository): boolean {
  const inbox = inboxOf(repo);
  return inbox.keys().some((key) => {
    const arrival = inbox.get(key, (message) => noteError(repo, message));
    return arrival !== undefined && isDue(arrival);
  });
}

function drainInBackground(repo: Repository): void {
  const child = spawn(process.execPath, [builtFile("cli.js"), "hook", "drain", "--settle"], {
    cwd: repo.root,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  child.on("error", (error) => noteError(repo, error.message));
  child.unref();
}
