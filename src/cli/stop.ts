import { constants } from "node:os";
import { committedSoFar, type Tally } from "../store/tally.js";
import { stopWriting } from "../system/safe-stop.js";
import { counted } from "../text/plain.js";
import { note } from "./output.js";

const NOTICED_MS = 2000;
const WHAT_NEXT: Record<string, string> = {
  learn:
    "The same command learns the rest, and `ace learn --queued`, with the same options, what was piped in or waits for a model.",
  train: "The same command goes on from there.",
};

/** A second Ctrl-C finds no handler, and ends ace at once. */
export function stopOnSignals(command = ""): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.once(signal, async () => {
      setTimeout(() => note("Finishing a write first. Ctrl-C again stops at once."), NOTICED_MS);
      await stopWriting();
      const made = committedSoFar().map(describeTally).join(", and ") || "no commit";
      note(`Stopped, having made ${made}. ${WHAT_NEXT[command] ?? ""}`.trim());
      process.exit(128 + constants.signals[signal]);
    });
}

function describeTally({ ref, commits, tip }: Tally): string {
  const place = ref.startsWith("refs/ace/")
    ? "for the remote"
    : `on ${ref.replace("refs/heads/", "")}`;
  return `${counted(commits, "commit")} ${place} (up to ${tip.slice(0, 7)})`;
}
