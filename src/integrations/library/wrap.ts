import { type LearningRuns, thrownOutcome } from "./learning-runs.js";
import { asText, Recorder } from "./recorder.js";

export interface RunContext {
  /** Rendered once for this run. */
  playbook: string;
  recorder: Recorder;
}

export type WrappedFunction<Arguments extends unknown[], Result> = ((
  ...args: Arguments
) => Promise<Result>) & {
  /** Waits for what is still being learned. */
  settled(): Promise<void>;
};

/** The first argument is the task. */
export function wrap<Arguments extends unknown[], Result>(
  runs: LearningRuns<Result, Arguments>,
  run: (context: RunContext, ...args: Arguments) => Promise<Result>,
): WrappedFunction<Arguments, Result> {
  const name = run.name || "run";
  const wrapped = async (...args: Arguments): Promise<Result> => {
    const recorder = new Recorder(asText(args[0]) || name);
    const started = await runs.start(recorder.task, args);
    let result: Result;
    try {
      result = await run({ playbook: started.playbook, recorder }, ...args);
    } catch (error) {
      await runs.after(() =>
        runs.learn(started, recorder.trajectory(thrownOutcome(recorder, error)), name),
      );
      throw error;
    }
    if (result !== undefined) recorder.message(asText(result));
    await runs.after(async () =>
      runs.learn(started, recorder.trajectory(await runs.outcomeOf(result)), name),
    );
    return result;
  };
  return Object.assign(wrapped, { settled: () => runs.settled() });
}
