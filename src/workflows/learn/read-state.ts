import type { Target } from "../../branches/target.js";
import type { TaughtSteps } from "../../learn/copied-steps.js";
import { type BranchFacts, PlaybookState } from "../../learn/state.js";
import { blocksAt, readBlockHistory } from "../../store/block-history.js";
import { readFruitless } from "../../store/fruitless.js";
import { deltasIn, warnIfShallow } from "../../store/history.js";
import { readInstructionFiles } from "../../store/instruction-files.js";
import { withLocalText } from "../../store/local-bullets.js";
import { readPatternNotes } from "../../store/pattern-notes.js";
import { describeProblems } from "../../store/playbook-file.js";
import { rejectionsIn } from "../../store/rejections.js";
import { type Snapshot, snapshotAt } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { taughtSteps } from "../../store/taught-steps.js";
import type { Context } from "../context.js";

export function factsOf(snapshot: Snapshot): BranchFacts {
  const { playbook, history, local } = snapshot;
  return {
    playbook,
    rejected: withLocalText(rejectionsIn(snapshot), local),
    deltas: deltasIn(history),
  };
}

/** What the target knows already, with what this clone knows beside it. */
export async function readState(
  store: Store,
  target: Target,
  { flags, settings }: Pick<Context, "flags" | "settings">,
): Promise<PlaybookState> {
  const snapshot = await target.read();
  warnIfShallow(store);
  for (const problem of describeProblems(snapshot.playbook, store.path)) store.warn(problem);
  // When lessons go elsewhere, what the checked-out branch has learned or rejected counts too.
  const checkedOut = flags.review || flags.push ? factsOf(await snapshotAt(store, "HEAD")) : null;
  const blocks = snapshot.playbook.bullets.length > 0 ? await readBlockHistory(store) : [];
  return new PlaybookState(factsOf(snapshot), settings, {
    rejected: checkedOut?.rejected,
    read: [...(checkedOut?.deltas ?? []), ...readFruitless(store)],
    taught: () => taughtSteps<TaughtSteps>(store).read(),
    proposed: readPatternNotes(store).flatMap(({ proposed }) => proposed ?? []),
    instructions: () => readInstructionFiles(store.root),
    inBlocksAt: (time) => blocksAt(blocks, time).flatMap(({ words }) => [...words.keys()]),
  });
}
