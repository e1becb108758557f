import { asObject, asString } from "../text/json.js";
import type { Trajectory } from "./trajectory.js";

type RunFacts = Pick<Trajectory, "time" | "cwd" | "taskId" | "tools">;

/** What a log says about the whole run, in whatever type it uses. */
export type RawFacts = Partial<Record<keyof RunFacts, unknown>>;

export function factsIn({ time, cwd, taskId, tools }: RawFacts): RunFacts {
  const names = Array.isArray(tools)
    ? tools.flatMap(declared).flatMap((tool) => nameOfTool(tool) || [])
    : [];
  return {
    time: isoTime(time),
    cwd: asString(cwd) || undefined,
    taskId: typeof taskId === "number" ? String(taskId) : asString(taskId) || undefined,
    tools: names.length > 0 ? [...new Set(names)] : undefined,
  };
}

/** Gemini groups its functions. */
function declared(tool: unknown): unknown {
  const { functionDeclarations, function_declarations } = asObject(tool);
  return functionDeclarations ?? function_declarations ?? tool;
}

function nameOfTool(tool: unknown): string | undefined {
  const definition = asObject(tool);
  const inner = definition.function ?? definition.toolSpec ?? definition.custom;
  return asString(tool) ?? asString(asObject(inner ?? definition).name);
}

/** A number counts from 1970, in any unit from seconds to nanoseconds. A time with no zone is taken as UTC. */
function isoTime(value: unknown): string | undefined {
  const text = typeof value === "number" ? value.toFixed(3) : (asString(value) ?? "");
  const digits = /^(\d{9,19})(?:\.\d+)?$/.exec(text)?.[1]?.length;
  if (digits) return new Date(Number(text) / 1000 ** Math.floor((digits - 12) / 3)).toISOString();
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
  const time = Date.parse(/[T ][\d:.]+$/.test(text) ? `${text}Z` : text);
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}
