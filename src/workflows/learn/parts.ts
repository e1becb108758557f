import { openTarget, type ReviewOptions, type Target } from "../../branches/target.js";
import { RunRecord } from "../../effect/run-record.js";
import { orError } from "../../errors.js";
import { currentRef } from "../../git/refs.js";
import { type RoleModels, reflectorName } from "../../learn/roles.js";
import type { Packages } from "../../learn/scopes/packages.js";
import type { PlaybookState } from "../../learn/state.js";
import { GivenNotes } from "../../store/given-notes.js";
import type { Store } from "../../store/store.js";
import { type Context, openRoleModels } from "../context.js";
import type { Flags } from "../settings.js";
import { JobQueue } from "./queue.js";
import { readPackages } from "./read-packages.js";
import { readState } from "./read-state.js";
import { Redactor } from "./redactor.js";
import { type LearnProgress, ReportBuilder } from "./report.js";

/** What the steps of one `learn` share. */
export interface LearnParts {
  context: Context;
  /** The playbook's name. */
  playbook: string;
  models: RoleModels;
  /** What trailers call the Reflector. */
  reflector: string;
  queue: JobQueue;
  report: ReportBuilder;
  redactor: Redactor;
  record: RunRecord;
  notes: GivenNotes;
  /** Present in a monorepo. */
  packages?: Packages;
  /** Opens the target, the first time that it is called. */
  open(): Promise<{ target: Target; state: PlaybookState } | Error>;
}

export async function partsFor(
  store: Store,
  request: LearnProgress & { ref?: string; dryRun?: boolean; redactCommand?: string },
  context: Context,
): Promise<LearnParts> {
  const here = { ref: request.ref ?? (await currentRef(store.repo)), dryRun: request.dryRun };
  const models = await openRoleModels(context);
  // A digest leaves much out, so reading each run alone afterwards must still teach.
  const way = models.reflector && context.settings.together ? " together" : "";
  const reflector = reflectorName(models) + way;
  const { sessions, unreviewed }: Flags & ReviewOptions = context.flags;
  let opened: ReturnType<LearnParts["open"]> | undefined;
  return {
    context,
    playbook: store.name,
    models,
    reflector,
    queue: new JobQueue(store, here, context, reflector),
    report: new ReportBuilder(store, here, context, reflector, request),
    redactor: new Redactor(context, request.redactCommand),
    record: new RunRecord(store, { ...here, isPrivate: sessions || unreviewed }),
    notes: new GivenNotes(store.repo, store.name),
    packages: await readPackages(store),
    open() {
      opened ??= orError(async () => {
        const target = await openTarget(store, here, context.flags);
        return { target, state: await readState(store, target, context) };
      });
      return opened;
    },
  };
}
