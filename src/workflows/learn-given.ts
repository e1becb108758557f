import { AceError } from "../errors.js";
import type { Store } from "../store/store.js";
import type { Log } from "../trajectory/read.js";
import type { LearnReport } from "./learn/job.js";
import { type LearnRequest, learn } from "./learn/learn.js";

/** A log that a program hands over: its text, its bytes, or the JSON itself. */
export function logOf(content: unknown, name: string): Log {
  const bytes =
    content instanceof Uint8Array
      ? content
      : Buffer.from(typeof content === "string" ? content : (JSON.stringify(content) ?? ""));
  return { name, bytes: () => [bytes] };
}

/** As `learn`, but input that holds no run at all is thrown back, so a program cannot miss it. */
export async function learnOrThrow(
  store: Store,
  logs: readonly Log[],
  options: LearnRequest,
): Promise<LearnReport> {
  const report = await learn(store, logs, options);
  if (report.trajectories.length + report.leftOut > 0) return report;
  throw new AceError("no-trajectory", report.errors.join("\n") || "There is no run to learn from.");
}
