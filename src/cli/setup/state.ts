import { withRemedy } from "../../errors.js";
import type { AgentName } from "../../integrations/hooks/agents.js";
import type { InstallReport } from "../../integrations/hooks/install.js";
import type { CodingAgent } from "../../integrations/setup/agent-names.js";
import type { FoundAgent } from "../../integrations/setup/agents.js";
import type { NextCommand } from "../../integrations/status/next.js";
import type { Location } from "../../store/location.js";
import type { HintOptions } from "../../system/hint.js";
import type { InitReport } from "../../workflows/init.js";
import type { Estimate } from "../../workflows/learn/estimate.js";
import type { LearnReport } from "../../workflows/learn/report.js";
import type { Limits } from "../../workflows/measure/call-budget.js";
import type { ModelFlags } from "../../workflows/model-choice.js";
import type { Reader } from "../../workflows/render.js";
import type { IntoReport } from "../../workflows/render-into.js";
import type { ReviewReport } from "../../workflows/review/report.js";
import { fail } from "../output.js";
import type { Guide } from "./guide.js";

export interface SetupArguments extends ModelFlags, Limits {
  playbook?: string;
  json?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  agent?: CodingAgent[];
  since?: Date;
  accept?: "all";
  into?: string[];
  block?: boolean;
  hooks?: boolean;
  redactCommand?: string;
}

/** What was done or, on a dry run, would be. A step that was not taken leaves its part empty. */
export interface SetupReport {
  dryRun: boolean;
  playbook: string;
  agents: FoundAgent[];
  init: InitReport | null;
  /** Who reads the sessions. Null stands for rules. */
  model: string | null;
  /** What the sessions so far take of that model. */
  estimate: Estimate | null;
  learned: LearnReport | null;
  review: ReviewReport | null;
  blocks: Pick<IntoReport, "file" | "status" | "ids">[];
  hooks: ({ agent: AgentName } & InstallReport)[];
  /** The files that are left for the user to commit, from the current folder. */
  toCommit: string[];
  next: NextCommand | null;
  errors: string[];
}

/** What the steps share. */
export interface SetupState {
  args: SetupArguments;
  open: Reader;
  location: Location;
  hints: HintOptions;
  guide: Guide;
  report: SetupReport;
}

/** A step goes on after a fault, so that the rest is still done. */
export function noteFailure({ report }: SetupState, failure: Error | string): void {
  const message = failure instanceof Error ? withRemedy(failure) : failure;
  report.errors.push(message);
  fail(message);
}
