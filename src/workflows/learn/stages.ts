import { Ledger } from "../../learn/ledger.js";
import { BulletIndex } from "../../playbook/bullet-index.js";
import { readFruitless } from "../../store/fruitless.js";
import { deltasIn, warnIfShallow } from "../../store/history.js";
import { tipOf } from "../../store/land.js";
import { describeProblems } from "../../store/playbook-file.js";
import { rejectionsIn } from "../../store/rejections.js";
import { readSnapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { Committer } from "./committer.js";
import type { LearnSettings } from "./job.js";
import type { Opened } from "./route.js";
import { type Roles, Teacher } from "./teacher.js";

export interface Stages {
  /** What has been read before, with a lesson or without. */
  ledger: Ledger;
  teacher: Teacher;
  committer: Committer;
}

/** Reads what the destination knows already, and gives each stage its share of that. */
export async function openStages(
  store: Store,
  { destination, elsewhere }: Opened,
  settings: LearnSettings,
  roles: Roles,
): Promise<Stages> {
  const snapshot = await readSnapshot(store, await tipOf(store, destination));
  const { playbook, history } = snapshot;
  warnIfShallow(store);
  for (const problem of describeProblems(playbook, store.path)) store.warn(problem);
  const alsoRejected = elsewhere ? rejectionsIn(elsewhere) : [];
  const known = {
    index: new BulletIndex(playbook.bullets),
    rejections: new BulletIndex([...alsoRejected, ...rejectionsIn(snapshot)]),
  };
  return {
    ledger: new Ledger([
      ...deltasIn(history),
      ...(elsewhere ? deltasIn(elsewhere.history) : []),
      ...readFruitless(store),
    ]),
    teacher: new Teacher(store, settings, roles, playbook, known),
    committer: new Committer(store, { destination, settings, known, alsoRejected }),
  };
}
