import { append } from "../../lists.js";
import { asName, asObject, asString, type JsonObject, parseIfJson } from "../../text/json.js";
import { textOf, toolInput } from "../content.js";
import type { ToolStep } from "../trajectory.js";
import type { Transcript } from "../transcript.js";
import { isCommand, resultsPrinted, showsFailure } from "./codex-printed.js";
import { codexResult, type SlowCommands } from "./codex-results.js";
import { callsInScript, type ScriptCall } from "./codex-script.js";

/** The step for a script that cannot be told as its calls. Codex's name, `exec`, suggests a shell. */
const WHOLE_SCRIPT = "code_mode";
const STATUS =
  /^Script (completed|failed|terminated|running with cell ID (\S{1,100}))\n(?:Wall time[^\n]{0,200}\n)?Output:\n?/;
const SCRIPT_ERROR = /^Script error:\n/m;
const OWN_MISTAKE = /^(?:Type|Reference|Syntax|Range)Error\b/;

interface Cell {
  id: unknown;
  source: string;
  /** Empty if its calls cannot be told from its text. */
  calls: ToolStep[];
  whole?: ToolStep;
  printed: string[];
  hasEnded?: boolean;
}

/**
 * In code mode the model writes a script that calls the tools, and the log has only what the script
 * printed. This reads each script as the calls that it made.
 */
export class CodeMode {
  /** Scripts, by the id of the call that started them or that waits for them. */
  private readonly byCall = new Map<unknown, Cell>();
  private readonly byCellId = new Map<string, Cell>();
  private readonly directCalls = new Set<unknown>();
  /** The latest script's calls of each command, until an event says how they ended. */
  private readonly byCommand = new Map<string, ToolStep[]>();
  private readonly toldByEvent = new Set<ToolStep>();
  private latest: Cell | undefined;

  constructor(
    private readonly transcript: Transcript,
    private readonly commands: SlowCommands,
  ) {}

  /** Whether the response item was a script or its output, and so needs no other reading. */
  readItem(item: JsonObject): boolean {
    const { type, name, call_id: id } = item;
    if (type === "custom_tool_call" && name === "exec") {
      this.start(id, textOf(item.input));
      return true;
    }
    if (asName(type).endsWith("_call")) {
      const args = name === "wait" ? asObject(parseIfJson(textOf(item.arguments))) : {};
      const awaited = this.byCellId.get(asName(args.cell_id));
      this.directCalls.add(id);
      if (awaited) this.byCall.set(id, awaited);
      else this.byCall.delete(id);
      return false;
    }
    const cell = asName(type).endsWith("_output") ? this.byCall.get(id) : undefined;
    if (!cell) return false;
    if (id !== cell.id) this.transcript.result({ id, output: "" });
    const parts = Array.isArray(item.output) ? item.output.map((part) => [part]) : [item.output];
    if (!cell.hasEnded) this.readOutput(cell, parts.map(textOf));
    return true;
  }

  /** Some versions log how each command ended, which is surer than what the script printed. */
  readEvent(payload: JsonObject): void {
    const event = payload.type === "item_completed" ? asObject(payload.item) : payload;
    const { type, call_id: id = event.id, exit_code: code, status, source } = event;
    if (type !== "CommandExecution" && type !== "exec_command_end") return;
    if (!this.latest || this.directCalls.has(id) || /user|interaction/i.test(asName(source)))
      return;
    const input = toolInput("exec_command", { command: event.command });
    const isUnforeseen = this.latest.whole && !this.latest.hasEnded;
    const step =
      this.byCommand.get(input)?.shift() ??
      (isUnforeseen && this.transcript.call({ id, name: "exec_command", input }));
    if (!step) return;
    const failed = Boolean(code) || status === "failed" || status === "declined";
    const output = textOf(event.aggregated_output ?? event.formatted_output);
    this.commands.settle(step, { output, failed, hasStatus: true });
    this.toldByEvent.add(step);
  }

  private start(id: unknown, source: string): void {
    const earlier = this.byCall.get(id);
    if (earlier?.source === source && !earlier.hasEnded) return;
    const found = (callsInScript(source) ?? []).filter((call) => !pollsOwnCommand(call));
    const calls = (found.every(isKnown) ? found : []).map((call, at) =>
      this.transcript.call({ id: `${asName(id)} ${at}`, ...call }),
    );
    const cell: Cell = { id, source, calls, printed: [] };
    if (calls.length === 0) this.wholeStep(cell);
    for (const { input } of calls) this.byCommand.set(input, []);
    for (const step of calls) this.byCommand.get(step.input)?.push(step);
    this.byCall.set(id, cell);
    this.latest = cell;
  }

  private readOutput(cell: Cell, [first = "", ...rest]: string[]): void {
    const [header = "", status, cellId] = STATUS.exec(first) ?? [];
    const opening = first.slice(header.length);
    append(cell.printed, opening ? [opening, ...rest] : rest);
    if (cellId) this.byCellId.set(cellId, cell);
    else if (status === "failed") this.end(cell, splitError(cell.printed));
    else if (status === "terminated") cell.hasEnded = true;
    // With no status, it is a note from a script that goes on, unless Codex refused the script.
    else if (status) this.end(cell);
    else if (codexResult(first).failed) this.end(cell, cell.printed.pop());
  }

  private end(cell: Cell, error?: string): void {
    const { calls, printed } = cell;
    cell.hasEnded = true;
    const isFromTool = error !== undefined && !OWN_MISTAKE.test(error);
    // A tool that throws ends the script, so only the calls before it have printed.
    const thrownBy = isFromTool ? throwerOf(calls, printed, error) : undefined;
    const ran = thrownBy ? calls.slice(0, calls.indexOf(thrownBy)) : calls;
    const names = ran.map(({ name }) => name);
    // Empty output may leave no trace in the log.
    const wasSilent = printed.length === 0 && error === undefined && /\btext\(/.test(cell.source);
    const texts = wasSilent ? names.map(() => "") : printed;
    const results = ran.length > 0 ? resultsPrinted(names, texts) : null;
    for (const [at, step] of ran.entries()) {
      const result = results?.[at];
      if (!result) continue;
      if (!this.toldByEvent.has(step)) this.commands.settle(step, result);
      this.commands.follow(step, result);
    }
    if (thrownBy && error !== undefined) {
      const result = { ...codexResult(error), failed: true };
      if (!this.toldByEvent.has(thrownBy)) this.commands.settle(thrownBy, result);
      return;
    }
    const isTold = results ?? (calls.length > 0 && calls.every((s) => this.toldByEvent.has(s)));
    if (error === undefined && (isTold || (!cell.whole && printed.length === 0))) return;
    const output = [...(isTold ? [] : printed), error ?? ""].join("\n").trim();
    const failed = error !== undefined || showsFailure(printed);
    this.commands.settle(this.wholeStep(cell), { output, failed, hasStatus: false });
  }

  private wholeStep(cell: Cell): ToolStep {
    cell.whole ??= this.transcript.call({ id: cell.id, name: WHOLE_SCRIPT, input: cell.source });
    return cell.whole;
  }
}

/** How often it is made depends on the command, and what it gives is that command's result. */
function pollsOwnCommand({ name, input }: ScriptCall): boolean {
  return name === "write_stdin" && asObject(input).session_id === undefined;
}

function isKnown({ name, input }: ScriptCall): boolean {
  if (!name) return false;
  const { cmd, command } = asObject(input);
  return name === "write_stdin" || !isCommand(name) || asString(cmd ?? command) !== undefined;
}

/** Takes the error off the end of what a failed script printed. */
function splitError(printed: string[]): string {
  const last = printed.pop() ?? "";
  const marker = SCRIPT_ERROR.exec(last);
  if (marker?.index) printed.push(last.slice(0, marker.index));
  return marker ? last.slice(marker.index + marker[0].length) : last;
}

/** The call that the error names or, failing that, the last one, if all the others have printed. */
function throwerOf(
  calls: readonly ToolStep[],
  printed: readonly string[],
  error: string,
): ToolStep | undefined {
  const named = calls.filter(({ name }) => error.startsWith(`${name} `));
  if (named.length === 1) return named[0];
  return printed.length === calls.length - 1 ? calls.at(-1) : undefined;
}
