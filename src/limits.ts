import { AceError } from "./errors.js";

const MB = 1024 * 1024;

export const LIMITS = {
  documentSize: 256 * MB,
  nesting: 200,
  playbookBytes: 64 * MB,
  bulletChars: 20_000,
  lessonChars: 2_000,
  httpBodyBytes: 32 * MB,
} as const;

export function overSize(what: string, bytes: number): AceError {
  return new AceError("over-limit", `${what} is larger than the limit of ${bytes / MB} MB.`);
}

export function overNesting(what: string): AceError {
  return new AceError(
    "over-limit",
    `${what} is nested past the limit of ${LIMITS.nesting} levels.`,
  );
}

/** Of each task in `eval`. Past this, more tasks tell far more than more trials. */
export const MOST_TRIALS = 1000;
