// The published types name Node's own, which a user's tsconfig.json may not load.
/// <reference types="node" preserve="true" />

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { AceError } from "../../errors.js";
import type { Bullet } from "../../playbook/bullet.js";
import { locatePlaybook } from "../../store/location.js";
import { openStore, type Store } from "../../store/store.js";
import { asObject } from "../../text/json.js";
import type { EditReport } from "../../workflows/edit.js";
import { find, type Search } from "../../workflows/find.js";
import type { LearnReport } from "../../workflows/learn/report.js";
import type { Stopped } from "../../workflows/learn/stopped.js";
import type { EvalReport } from "../../workflows/measure/evaluate.js";
import type { RefineReport } from "../../workflows/refine/refine.js";
import {
  playbookForAgent,
  type Reader,
  type Rendering,
  type RenderOptions,
} from "../../workflows/render.js";
import type { RevertReport } from "../../workflows/revert.js";
import { flagsIn } from "../../workflows/settings.js";
import type { TrainReport } from "../../workflows/train/options.js";
import { trialEnv } from "./in-trial.js";
import { LearningRuns, type WrapOptions } from "./learning-runs.js";
import type {
  AddOptions,
  EvalOptions,
  LearnInput,
  LearnOptions,
  MethodName,
  OpenOptions,
  RefineOptions,
  Tasks,
  TrainOptions,
  WriteOptions,
} from "./options.js";
import { type RunContext, type WrappedFunction, wrap } from "./wrap.js";

/** Each call reads the repository afresh, and does what the command of its name does. */
export interface Playbook {
  render(options?: RenderOptions): Promise<string>;
  /** As `render`, with the ids that are shown and withheld. It is what `render --json` prints. */
  rendering(options?: RenderOptions): Promise<Rendering>;
  list(search?: Search): Promise<Bullet[]>;
  /** A trajectory whose model call fails is in the report, and in the queue. */
  learn(input: LearnInput, options?: LearnOptions): Promise<LearnReport & Stopped>;
  add(text: string, options?: AddOptions): Promise<EditReport>;
  vote(id: string, vote: "helpful" | "harmful", options?: WriteOptions): Promise<EditReport>;
  refine(options?: RefineOptions): Promise<RefineReport>;
  /** A bullet's id, a commit or a delta's id; or `{ source }` for all that one log taught. */
  revert(
    target: string | { source: string },
    options?: WriteOptions & { reason?: string; forget?: boolean },
  ): Promise<RevertReport>;
  eval(tasks: Tasks, options?: EvalOptions): Promise<EvalReport>;
  train(tasks: Tasks, options?: TrainOptions): Promise<TrainReport>;
  /**
   * Gives a function the playbook and a recorder, and learns from each call. Its first argument is
   * the task.
   */
  wrap<Arguments extends unknown[], Result>(
    run: (context: RunContext, ...args: Arguments) => Promise<Result>,
    options?: WrapOptions<Result, Arguments>,
  ): WrappedFunction<Arguments, Result>;
}

/** It writes nothing. The first call that does sets the playbook up, if the branch has none. */
export async function openPlaybook(options: OpenOptions = {}): Promise<Playbook> {
  const opened = new LibraryHandle(options);
  locatePlaybook(opened.cwd, options.playbook);
  return playbookOf(opened);
}

export class LibraryHandle implements Reader {
  readonly cwd: string;
  readonly playbook: string | undefined;
  readonly warn: (message: string) => void;

  constructor(readonly defaults: OpenOptions) {
    this.cwd = resolve(defaults.cwd ?? ".");
    this.playbook = defaults.playbook;
    this.warn = defaults.onWarning ?? ((message) => process.emitWarning(message, "AceWarning"));
  }

  get env(): NodeJS.ProcessEnv {
    return { ...(this.defaults.env ?? process.env), ...trialEnv(this) };
  }

  store(): Promise<Store> {
    return openStore(this);
  }

  /** A call's own options come before those that the playbook was opened with. */
  async request<Options extends Pick<OpenOptions, "model">>(method: MethodName, given: Options) {
    const options = await checked(method, given);
    const set = Object.fromEntries(
      Object.entries(given).filter(([, value]) => value !== undefined),
    );
    const { model, ...merged } = await checked<OpenOptions>("open", { ...this.defaults, ...set });
    const chosen = typeof model === "function" ? { modelFunction: model } : { model };
    const { cwd, env, playbook, warn } = this;
    return { ...options, cwd, env, playbook, warn, flags: flagsIn({ ...merged, ...chosen }) };
  }
}

/** zod is loaded only for a call that has options. */
async function checked<Options extends object>(method: MethodName, options: Options) {
  const isEmpty = Object.keys(options).length === 0;
  return isEmpty ? options : (await import("./options.js")).checkOptions(method, options);
}

export function playbookOf(opened: LibraryHandle): Playbook {
  const { cwd, warn } = opened;
  const playbook: Playbook = {
    async render(options = {}) {
      return (await playbook.rendering(options)).text;
    },
    async rendering(options = {}) {
      return playbookForAgent(opened, await checked("read", options));
    },
    async list(search = {}) {
      return find(opened, await checked("read", search));
    },
    async learn(input, options = {}) {
      const { learnOrThrow } = await import("../../workflows/learn/learn.js");
      const { logOf, logsAt } = await import("../../workflows/logs.js");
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
      const { CallLimit } = await import("../../workflows/call-limit.js");
      const { withStop } = await import("../../workflows/learn/stopped.js");
      const [store, request] = [await opened.store(), await opened.request("learn", options)];
      const callLimit = new CallLimit(request);
      return withStop(await learnOrThrow(store, logs, { ...request, callLimit }), callLimit);
    },
    async add(text, options = {}) {
      const { add } = await import("../../workflows/edit.js");
      return add(await opened.store(), text, await checked("add", { ...options, text }));
    },
    async vote(id, vote, options = {}) {
      await checked("vote", { vote });
      const edit = await import("../../workflows/edit.js");
      return edit.vote(await opened.store(), id, vote, options);
    },
    async refine(options = {}) {
      const { refine } = await import("../../workflows/refine/refine.js");
      return refine(await opened.store(), await opened.request("refine", options));
    },
    async revert(target, { reason: why, forget, dryRun } = {}) {
      const { revert } = await import("../../workflows/revert.js");
      const what = typeof target === "string" ? { target } : target;
      return revert(await opened.store(), what, { why, forget, dryRun, cwd });
    },
    async eval(tasks, options = {}) {
      const { evaluate } = await import("../../workflows/measure/evaluate.js");
      const { agentAndScorer, taskSet } = await import("./tasks.js");
      const request = {
        ...(await opened.request("eval", options)),
        ...agentAndScorer(options, opened),
      };
      const train = options.train ? await taskSet(options.train, "train", cwd) : undefined;
      return evaluate(await taskSet(tasks, "tasks", cwd), { ...request, train });
    },
    async train(tasks, options = {}) {
      const { train } = await import("../../workflows/train/train.js");
      const { agentAndScorer, taskSet } = await import("./tasks.js");
      const request = {
        ...(await opened.request("train", options)),
        ...agentAndScorer(options, opened),
      };
      const val = options.val ? await taskSet(options.val, "val", cwd) : undefined;
      return train(await opened.store(), await taskSet(tasks, "tasks", cwd), { ...request, val });
    },
    wrap: (run, options = {}) => wrap(new LearningRuns({ ...playbook, warn }, options), run),
  };
  return playbook;
}
