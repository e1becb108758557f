import { counted } from "../text/plain.js";

export interface RenderArguments {
  playbook?: string;
  counters?: boolean;
  cite?: boolean;
  budget?: number;
  path?: string[];
}

/** Reads the commonest forms of `ace render`. Null leaves anything else to the full parser. */
export function plainRenderArguments(given: readonly string[]): RenderArguments | null {
  const [command, ...rest] = given;
  if (command !== "render") return null;
  const args = rest.flatMap((arg) => /^(--(?:budget|path))=(.*)$/.exec(arg)?.slice(1) ?? arg);
  const parsed: RenderArguments = {};
  for (let at = 0; at < args.length; at++) {
    const name = args[at];
    if (name === "--counters") parsed.counters = true;
    else if (name === "--no-cite") parsed.cite = false;
    else {
      const value = args[++at] ?? "";
      // The full parser takes the quotes off a value.
      if (!/^[^-"']/.test(value)) return null;
      if ((name === "-p" || name === "--playbook") && !parsed.playbook) parsed.playbook = value;
      else if (name === "--budget" && /^[1-9]\d{0,8}$/.test(value)) parsed.budget = Number(value);
      else if (name === "--path") parsed.path = [...(parsed.path ?? []), value];
      else return null;
    }
  }
  return parsed;
}

export function describeLeftOut(count: number): string {
  return `Left out ${counted(count, "bullet")} to fit the budget.`;
}
