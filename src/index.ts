export { AceError } from "./errors.js";
export type { WrapOptions } from "./integrations/library/learning-runs.js";
export type {
  EvalOptions,
  LearnOptions,
  OpenOptions,
  Task,
  TrainOptions,
} from "./integrations/library/options.js";
export { openPlaybook, type Playbook } from "./integrations/library/playbook.js";
export { type RecordedEvent, Recorder } from "./integrations/library/recorder.js";
export type { RunContext, WrappedFunction } from "./integrations/library/wrap.js";
export type { ModelFunction } from "./model/function.js";
export type { Bullet } from "./playbook/bullet.js";
export type { Delta, Op } from "./playbook/delta.js";
export type { TrajectoryInput as Trajectory } from "./trajectory/schema.js";
export type { EditReport } from "./workflows/edit.js";
export type { LearnReport } from "./workflows/learn/report.js";
export type { Stopped } from "./workflows/learn/stopped.js";
export type { EvalReport } from "./workflows/measure/evaluate.js";
export type { RefineReport } from "./workflows/refine/refine.js";
export type { Rendering, RenderOptions } from "./workflows/render.js";
export type { RevertReport } from "./workflows/revert.js";
export type { TrainReport } from "./workflows/train/options.js";
