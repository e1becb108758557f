import { AsyncLocalStorage } from "node:async_hooks";
import { type Trial, withPlaybookOnTrial } from "../../measure/on-trial.js";
import { locatePlaybook } from "../../store/location.js";
import type { StoreOptions } from "../../store/store.js";

const trials = new AsyncLocalStorage<{ file: string; env: NodeJS.ProcessEnv }>();

/** Within `call`, the library treats this playbook as it does in a program that is on trial. */
export function inTrial<Result>(
  { cwd, playbook }: StoreOptions,
  trial: Trial,
  call: () => Promise<Result>,
): Promise<Result> {
  const { name, file } = locatePlaybook(cwd, playbook);
  return withPlaybookOnTrial(name, trial, (env) => {
    const current = { file, env };
    // A timer that the agent started may outlive the trial.
    return trials.run(current, call).finally(() => Object.assign(current, { env: {} }));
  });
}

export function trialEnv({ cwd, playbook }: StoreOptions): NodeJS.ProcessEnv {
  const trial = trials.getStore();
  return trial && trial.file === locatePlaybook(cwd, playbook).file ? trial.env : {};
}
