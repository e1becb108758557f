import { AceError } from "../errors.js";
import { isId } from "../playbook/bullet.js";
import { runUserCommand } from "../system/run-program.js";
import { isObject, parseIfJson } from "../text/json.js";
import { findSensitive, redact, redactTogether } from "../text/redact.js";
import { ace } from "../trajectory/readers/ace.js";
import { mapText, type Run, type Trajectory } from "../trajectory/trajectory.js";

export interface Redaction {
  patterns: readonly string[];
  /** A filter for what patterns cannot find, such as names. */
  command?: string;
  cwd: string;
}

const COMMAND_SECONDS = 120;

/** In a file's name, an address runs on into the rest, as in `kim@corp.org-run.json`. */
export function redactName(name: string, patterns: readonly string[]): string {
  return redact(name, patterns).replace(
    /[\w.%+-]{1,64}@[a-z][\w-]{0,62}\.[a-z]{2,24}/gi,
    "[email]",
  );
}

export async function redactRun(run: Run, redaction: Redaction): Promise<Run> {
  return { ...run, trajectory: await redactTrajectory(run.trajectory, redaction) };
}

export async function redactTrajectory(
  raw: Trajectory,
  { patterns, command, cwd }: Redaction,
): Promise<Trajectory> {
  const texts: string[] = [];
  mapText(raw, (text) => {
    texts.push(text);
    return text;
  });
  const { used } = raw;
  const clean = redactTogether([...texts, ...(used ?? [])], patterns);
  let next = 0;
  const trajectory = mapText(raw, () => clean[next++] ?? "");
  if (used)
    trajectory.used = used.map((id, at) =>
      isBulletId(id) ? id : (clean[texts.length + at] ?? ""),
    );
  // Ids and a hash that ace made are not private, and a changed one would spoil a comparison.
  for (const list of ["shown", "withheld"] as const) {
    const [ids, redacted] = [raw[list], trajectory[list]];
    if (ids) trajectory[list] = ids.map((id, at) => (isBulletId(id) ? id : (redacted?.[at] ?? "")));
  }
  if (/^[0-9a-f]{12}$/.test(raw.holdoutKey ?? "")) trajectory.holdoutKey = raw.holdoutKey;
  return command ? filtered(trajectory, command, cwd) : trajectory;
}

/** For a lesson in an agent's own words, which the command gets as a trajectory of one message. */
export async function redactMessage(text: string, redaction: Redaction): Promise<string> {
  const steps = [{ type: "message", role: "assistant", text } as const];
  const [step] = (await redactTrajectory({ format: "ace", steps }, redaction)).steps;
  return step?.type === "message" ? step.text : "";
}

/** A pattern in the config may match the digits of an id. A token can have an id's shape too. */
function isBulletId(text: string): boolean {
  return isId(text) && findSensitive(text).length === 0;
}

async function filtered(trajectory: Trajectory, command: string, cwd: string): Promise<Trajectory> {
  const label = "The redact command";
  const input = `${JSON.stringify(trajectory)}\n`;
  const output = parseIfJson(
    await runUserCommand(command, { label, seconds: COMMAND_SECONDS, cwd, input }),
  );
  const [read] = isObject(output) && ace.claims(output) ? [ace.read(output)].flat() : [];
  if (read?.trajectory.steps.length !== trajectory.steps.length) {
    throw new AceError(
      "command-failed",
      `${label} must print the JSON that it was given, with only the text changed.`,
    );
  }
  return { ...read.trajectory, format: trajectory.format, headless: trajectory.headless };
}
