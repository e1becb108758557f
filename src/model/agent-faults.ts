import { anyOf, clipMiddle, oneLine } from "../text/plain.js";
import { redact } from "../text/redact.js";
import { AGENT_PROGRAMS, type ViaAgent } from "./agents.js";
import { type Fault, TOO_LONG } from "./faults.js";

// The agents give no code for these, and a status only when a request was sent.
const NO_LOGIN = anyOf(
  /not (?:logged|signed) in|\/login\b|\b(?:log|sign)(?:ging|ing)? ?in again|\bunauthorized\b/,
  /authenticat(?:e|ion)|invalid (?:api key|auth token)|(?:oauth|access|refresh) token/,
);
const NO_ALLOWANCE = anyOf(
  /hit your [\w' ]{0,30}(?:limit|cap|budget)|(?<!not your )usage limit|limit reached|quota exceeded/,
  /credit balance is too low|out of (?:credits|extra usage)|upgrade to plus/,
);
const UNKNOWN_FLAG = /unknown (?:option|feature)|unexpected argument|unrecognized (?:option|sub)/i;
const UNKNOWN_MODEL = /issue with the selected model|model .{0,60}(?:not supported|not exist)/i;
const MOST_REDACTED_CHARS = 4000;

/** Makes sense of what an agent said when it gave no reply. */
export function classifyAgentError(agent: ViaAgent, error: string, status?: number): Fault {
  const text = oneLine(redact(clipMiddle(error, MOST_REDACTED_CHARS)));
  const said = `(${clipMiddle(text, 300)})`;
  const general = (kind: Fault["kind"], says: string): Fault => ({ kind, general: true, says });
  if (UNKNOWN_FLAG.test(text))
    return general("request", `does not know a flag that ace gives it ${said}. Update it.`);
  if (status === 413 || TOO_LONG.test(text))
    return {
      kind: "context",
      says: `says that the prompt is too long ${said}. Lower trajectoryChars in ace.config.json.`,
    };
  if (status === 402 || NO_ALLOWANCE.test(text))
    return general(
      "quota",
      `has used up its allowance ${said}. Wait until that is renewed, or use another model.`,
    );
  // The agent has waited and tried again already.
  if (status === 429)
    return general("rate-limit", `is held to a rate limit ${said}. Wait, or lower --concurrency.`);
  if (status === 401 || status === 403 || NO_LOGIN.test(text))
    return general("key", `has no working login ${said}. ${AGENT_PROGRAMS[agent].howToLogIn}`);
  if (status === 404 || UNKNOWN_MODEL.test(text))
    return general("request", `cannot use that model ${said}. Check --model.`);
  return { kind: "server", passing: true, says: `failed ${said}.` };
}
