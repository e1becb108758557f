export const VERDICTS = ["harms", "ignored", "helps", "stopped", "unknown"] as const;

/** `helps` and `harms` come from a holdout. `stopped` and `ignored` compare before with after. */
export type EffectVerdict = (typeof VERDICTS)[number];

export interface FailedRuns {
  runs: number;
  failed: number;
}

/** A stretch of the runs that could have met a failure. */
export interface TimelinePart extends FailedRuns {
  /** When its first run began, if the log says. */
  from: string | null;
  /** Whether it comes after the bullet reached the prompt or, if it never did, the playbook. */
  isAfter: boolean;
}

/** How often a bullet's own failure occurred, among the runs that could have met it. */
export interface BeforeAndAfter {
  /** Null if only its hash was kept, and no run has it. */
  signature: string | null;
  /** The baseline, which starts after the failures that it took to learn the bullet. */
  before: FailedRuns;
  /** The runs that are known to have had the bullet. */
  after: FailedRuns;
  /** The last ten of those. */
  lately: FailedRuns;
  /** It had stopped before any run had the bullet. */
  endedEarlier: boolean;
  /** At 95%, for the change in the share that failed. Null unless both sides have runs. */
  interval: [low: number, high: number] | null;
  /** How often chance alone would give such a change, as a two-sided test. */
  chance: number | null;
  timeline: TimelinePart[];
}

export interface HoldoutSide {
  runs: number;
  /** How many are independent: runs that share a key count once. */
  keys: number;
  /** From 0 to 1, over keys. */
  mean: number;
}

export interface HoldoutResult {
  /** What `mean` is: the run's success or reward, or whether it met the bullet's own failure. */
  measure: "outcome" | "failure";
  with: HoldoutSide;
  without: HoldoutSide;
  difference: number;
  /** At 95%. */
  interval: [low: number, high: number];
  chance: number;
}

export interface BulletEffect {
  id: string;
  text: string;
  verdict: EffectVerdict;
  /** The evidence in one line. */
  summary: string;
  /** What it adds to each prompt, which is 0 for a hidden bullet. */
  tokens: number;
  /** How many runs are known to have had it. */
  runs: number;
  failure: BeforeAndAfter | null;
  holdout: HoldoutResult | null;
  /** For `unknown`: about how many more runs would tell, and of which kind. */
  needs: { runs: number; under: "prompt" | "holdout"; keys?: number } | null;
}
