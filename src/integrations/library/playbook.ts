// The published types name Node's own, which a user's tsconfig.json may not load.
/// <reference types="node" preserve="true" />
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { AceError } from "../../errors.js";
import { playbookOnTrial } from "../../measure/on-trial.js";
import type { Bullet } from "../../playbook/bullet.js";
import { locatePlaybook } from "../../store/location.js";
import { openStore, type Store, type StoreOptions as Where } from "../../store/store.js";
import { asObject } from "../../text/json.js";
import type { EditReport } from "../../workflows/edit.js";
import { find, type Search } from "../../workflows/find.js";
import type { LearnReport } from "../../workflows/learn/job.js";
import type { EvalReport } from "../../workflows/measure/evaluate.js";
import type { RefineReport } from "../../workflows/refine/refine.js";
import { type RenderOptions, renderPrompt } from "../../workflows/render.js";
import type { RevertReport } from "../../workflows/revert.js";
import type { TrainReport } from "../../workflows/train/options.js";
import { LearningRuns, type WrapOptions } from "./learning-runs.js";
import type {
  AddOptions,
  EvalOptions,
  LearnInput,
  LearnOptions,
  OpenOptions,
  RefineOptions,
  Tasks,
  TrainOptions,
  WriteOptions,
} from "./options.js";
import { checkOptions, settingsOf } from "./settings.js";
import { type RunContext, type WrappedFunction, wrap } from "./wrap.js";

/** Each call reads the repository afresh, and does what the command of its name does. */
export interface Playbook {
  render(options?: RenderOptions): Promise<string>;
  list(search?: Search): Promise<Bullet[]>;
  /** A trajectory whose model call fails is in the report, and in the queue. */
  learn(input: LearnInput, options?: LearnOptions): Promise<LearnReport>;
  add(text: string, options?: AddOptions): Promise<EditReport>;
  vote(id: string, vote: "helpful" | "harmful", options?: WriteOptions): Promise<EditReport>;
  refine(options?: RefineOptions): Promise<RefineReport>;
  /** A bullet's id, a commit or a delta's id; or `{ source }` for all that one log taught. */
  revert(
    target: string | { source: string },
    options?: WriteOptions & { reason?: string },
  ): Promise<RevertReport>;
  eval(tasks: Tasks, options?: EvalOptions): Promise<EvalReport>;
  train(tasks: Tasks, options?: TrainOptions): Promise<TrainReport>;
  /**
   * Gives a function the playbook and a recorder, and learns from each call. Its first argument is
   * the task.
   */
  wrap<Arguments extends unknown[], Result>(
    run: (context: RunContext, ...args: Arguments) => Promise<Result>,
    options?: WrapOptions<Result>,
  ): WrappedFunction<Arguments, Result>;
}

/** It writes nothing. The first call that does sets the playbook up, if the branch has none. */
export async function openPlaybook(options: OpenOptions = {}): Promise<Playbook> {
  const opened = new LibraryHandle(options);
  locatePlaybook(opened.cwd, options.playbook);
  return playbookOf(opened);
}

export class LibraryHandle implements Where {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly playbook: string | undefined;
  readonly warn: (message: string) => void;

  constructor(readonly defaults: OpenOptions) {
    this.cwd = resolve(defaults.cwd ?? ".");
    this.env = defaults.env ?? process.env;
    this.playbook = defaults.playbook;
    this.warn = defaults.onWarning ?? ((message) => process.emitWarning(message, "AceWarning"));
  }

  store(): Promise<Store> {
    return openStore(this);
  }

  /** What a workflow that may call a model is given. */
  around(options: LearnOptions) {
    return { cwd: this.cwd, env: this.env, settings: settingsOf(this.defaults, options) };
  }
}

export function playbookOf(opened: LibraryHandle): Playbook {
  const { cwd, warn } = opened;
  const playbook: Playbook = {
    async render(options = {}) {
      checkOptions(options);
      return (
        (options.rev ? null : playbookOnTrial(opened.env, opened)) ??
        (await renderPrompt(opened, options)).text
      );
    },
    async list(search = {}) {
      checkOptions(search);
      return find(opened, search);
    },
    async learn(input, options = {}) {
      const [{ learnOrThrow, logOf }, { logsAt }] = await Promise.all([
        import("../../workflows/learn-given.js"),
        import("../../workflows/logs.js"),
      ]);
      if (
        typeof input === "string" &&
        /^[^\n\0]{1,1000}$/.test(input) &&
        existsSync(resolve(cwd, input))
      )
        throw new AceError(
          "usage",
          "A string is taken for the log itself. For a path, give { file }.",
        );
      const { file } = asObject(input);
      const isPath = typeof file === "string" && Object.keys(input).length === 1;
      const logs = isPath
        ? logsAt([file], cwd, () => [])
        : [logOf(input, options.name ?? "library")];
      return learnOrThrow(await opened.store(), logs, { ...options, ...opened.around(options) });
    },
    async add(text, options = {}) {
      checkOptions({ ...options, text: text ?? null });
      return (await import("../../workflows/edit.js")).add(await opened.store(), text, options);
    },
    async vote(id, vote, options = {}) {
      checkOptions({ vote: vote ?? null });
      return (await import("../../workflows/edit.js")).vote(
        await opened.store(),
        id,
        vote,
        options,
      );
    },
    async refine(options = {}) {
      return (await import("../../workflows/refine/refine.js")).refine(await opened.store(), {
        ...options,
        ...opened.around(options),
      });
    },
    async revert(target, { reason: why, dryRun } = {}) {
      const what = typeof target === "string" ? { target } : target;
      return (await import("../../workflows/revert.js")).revert(await opened.store(), what, {
        why,
        dryRun,
        cwd,
      });
    },
    async eval(tasks, options = {}) {
      const [{ evaluate }, { agentAndScorer, taskSet }] = await Promise.all([
        import("../../workflows/measure/evaluate.js"),
        import("./tasks.js"),
      ]);
      const train =
        options.train === undefined ? undefined : await taskSet(options.train, "train", cwd);
      return evaluate(await taskSet(tasks, "tasks", cwd), {
        ...options,
        ...opened,
        ...opened.around(options),
        ...agentAndScorer(options),
        train,
      });
    },
    async train(tasks, options = {}) {
      const [{ train }, { agentAndScorer, taskSet }] = await Promise.all([
        import("../../workflows/train/train.js"),
        import("./tasks.js"),
      ]);
      const val = options.val === undefined ? undefined : await taskSet(options.val, "val", cwd);
      return train(await opened.store(), await taskSet(tasks, "tasks", cwd), {
        ...options,
        ...opened.around(options),
        ...agentAndScorer(options),
        val,
      });
    },
    wrap: (run, options = {}) => wrap(new LearningRuns({ ...playbook, warn }, options), run),
  };
  return playbook;
}
