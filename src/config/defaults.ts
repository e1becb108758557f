/** What holds when no flag, variable or config says otherwise. */
export const DEFAULTS = {
  concurrency: 16,
  // An agent is a whole process, and may share a folder with the others.
  agentConcurrency: 4,
  modelSeconds: 120,
  programSeconds: 600,
  rounds: 1,
  contextBullets: 8,
  trajectoryChars: 16_000,
  sizeLimit: 10_000,
} as const;
