import { asObject, asString } from "../text/json.js";
import type { Trajectory } from "./trajectory.js";

type Facts = Pick<Trajectory, "time" | "cwd" | "taskId" | "tools">;

/** What a log says about the whole run, in whatever type it uses. */
export type RawFacts = Partial<Record<keyof Facts, unknown>>;

export function factsIn({ time, cwd, taskId, tools }: RawFacts): Facts {
  const names = Array.isArray(tools) ? tools.flatMap((tool) => nameOfTool(tool) || []) : [];
  return {
    time: isoTime(time),
    cwd: asString(cwd) || undefined,
    taskId: typeof taskId === "number" ? String(taskId) : asString(taskId) || undefined,
    tools: names.length > 0 ? [...new Set(names)] : undefined,
  };
}

function nameOfTool(tool: unknown): string | undefined {
  const definition = asObject(tool);
  return (
    asString(tool) ??
    asString(asObject(definition.function ?? definition.toolSpec ?? definition).name)
  );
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
