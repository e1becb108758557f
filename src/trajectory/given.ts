import { shortHash } from "../text/hash.js";
import type { Run, Trajectory } from "./trajectory.js";

/** What ace itself knows of a run, since it rendered the playbook for it. */
export interface Given extends Pick<Trajectory, "withheld" | "holdoutKey"> {
  time: string;
  shown: string[];
}

/** For a run that starts now, with this render. */
export function givenNow(rendering: { ids: string[] } & Omit<Given, "time" | "shown">): Given {
  const { ids, withheld, holdoutKey } = rendering;
  return { time: new Date().toISOString(), shown: ids, ...(withheld && { withheld, holdoutKey }) };
}

/** A hook's event and the session's log both give this. A sub-agent may share its parent's session. */
export function idOfSession(session: string, subAgent?: string): string {
  return shortHash("session", session, subAgent?.replace(/^agent-/, "") ?? "");
}

/** The source stays as it is. A log that tells of a holdout itself is believed. */
export function withGiven(run: Run, given: Given | undefined): Run {
  const { trajectory } = run;
  if (!given || trajectory.withheld) return run;
  const shown = new Set([...given.shown, ...(trajectory.shown ?? [])]);
  // A bullet that reached the prompt by another way was not withheld.
  const withheld = given.withheld?.filter((id) => !shown.has(id));
  return {
    ...run,
    trajectory: {
      ...trajectory,
      time: trajectory.time ?? given.time,
      shown: [...shown],
      ...(withheld && { withheld, holdoutKey: given.holdoutKey }),
    },
  };
}
