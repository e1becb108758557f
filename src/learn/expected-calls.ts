import { canonicalJson, parseIfJson } from "../text/json.js";
import { type Step, succeeded, type Trajectory } from "../trajectory/trajectory.js";

const CALL = /^(\S+) (\{.*\})$/;
const ONLY_LOOKS = /^(?:get|list|search|find|read|look|check|think|calculate)(?![a-z])/;

/** How a failed run's calls differ from those that its grader wanted. */
export interface CallComparison {
  /** The calls that may have changed something and were not wanted, and the look-ups behind them. */
  strays: Set<Step>;
  /** The lines of `expected` that the run did not fulfil to the letter. */
  unmet: string[];
}

/** Undefined unless the run failed, and what was expected of it has calls. */
export function compareCalls({ steps, outcome }: Trajectory): CallComparison | undefined {
  const lines = succeeded(outcome) === false ? (outcome?.expected?.split("\n") ?? []) : [];
  const keyOf = (name: string, input: string): string =>
    `${name} ${canonicalJson(parseIfJson(input) ?? input)}`;
  const wanted = lines.map((line) => {
    const [, name, input] = CALL.exec(line) ?? [];
    return name && input && keyOf(name, input);
  });
  if (!wanted.some(Boolean)) return undefined;
  const calls = steps.filter((step) => step.type === "tool");
  const made = new Set(
    calls.flatMap(({ name, input, failed }) => (failed ? [] : keyOf(name, input))),
  );
  const isWanted = new Set(wanted);
  const inputs = new Set(
    calls
      .filter(({ name, input }) => !ONLY_LOOKS.test(name) && !isWanted.has(keyOf(name, input)))
      .map(({ input }) => input),
  );
  return {
    strays: new Set(calls.filter(({ input }) => inputs.has(input))),
    unmet: lines.filter((_, at) => !made.has(wanted[at] ?? "")),
  };
}
