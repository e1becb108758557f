import { AceError } from "../errors.js";
import { runUserCommand } from "../system/run-program.js";
import { isObject, parseIfJson } from "../text/json.js";
import { redact } from "../text/redact.js";
import { ace } from "../trajectory/readers/ace.js";
import { mapText, type Run, type Trajectory } from "../trajectory/trajectory.js";

interface Redaction {
  patterns: readonly string[];
  /** A filter for what patterns cannot find, such as names. */
  command?: string;
  cwd: string;
}

const COMMAND_SECONDS = 120;

export async function redactRun(run: Run, redaction: Redaction): Promise<Run> {
  return { ...run, trajectory: await redactTrajectory(run.trajectory, redaction) };
}

export async function redactTrajectory(
  raw: Trajectory,
  { patterns, command, cwd }: Redaction,
): Promise<Trajectory> {
  const trajectory = mapText(raw, (text) => redact(text, patterns));
  return command ? filtered(trajectory, command, cwd) : trajectory;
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
