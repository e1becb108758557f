export type ErrorCode =
  | "usage"
  | "bad-config"
  | "bad-input"
  | "no-trajectory"
  | "unknown-format"
  | "bad-playbook"
  | "over-limit"
  | "no-repository"
  | "no-playbook"
  | "not-found"
  | "unsafe-path"
  | "repository-busy"
  | "git-failed"
  | "command-failed"
  | "model-failed"
  | "limit-reached"
  | "unusable-reply";

/** A failure that a person can act on. The message names the cause, the place and what to do. */
export class AceError extends Error {
  override readonly name = "AceError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly data: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
  }
}

/** The same failure, with a sentence before it from a caller that knows more. */
export function withLead(lead: string, { code, message, data }: AceError): AceError {
  return new AceError(code, `${lead} ${message}`, data);
}

export function isAceError<Code extends ErrorCode>(
  error: unknown,
  code: Code,
): error is AceError & { code: Code } {
  return error instanceof AceError && error.code === code;
}

/** Whether the operating system raised this error, with one of these codes if any are given. */
export function isSystemError(error: unknown, ...codes: string[]): error is NodeJS.ErrnoException {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) return false;
  return codes.length === 0 || codes.includes(String(error.code));
}

/** Tells a fault in the input or the surroundings, which is reported, from a bug in ace. */
export function isExpected(error: unknown): error is Error {
  return error instanceof AceError || isSystemError(error);
}

/** Gives an expected failure back, for one that is an item's and not the whole run's. */
export async function orError<Result>(call: () => Result): Promise<Awaited<Result> | Error> {
  try {
    return await call();
  } catch (error) {
    if (!isExpected(error)) throw error;
    return error;
  }
}

/** Whatever a caller's own function throws is that call's failure, and no bug in ace. */
export async function callUsers<Result>(
  code: ErrorCode,
  label: string,
  call: () => Result,
): Promise<Awaited<Result>> {
  try {
    return await call();
  } catch (cause) {
    throw new AceError(code, `${label} threw: ${messageOf(cause)}`, { cause });
  }
}

const NO_REMEDY = "Mend that, and try again.";
const REMEDIES: Record<string, string> = {
  ENOSPC: "The disk is full. Free some space, and try again.",
  EDQUOT: "The disk quota is used up. Free some space, and try again.",
  EROFS: "The file system is read-only.",
  EACCES: "Check its permissions.",
  EPERM: "Check its permissions.",
};

/** For a fault that ace met. The operating system's own messages do not say what to do. */
export function withRemedy(error: Error): string {
  if (!isSystemError(error)) return error.message;
  return `${error.message}. ${REMEDIES[error.code ?? ""] ?? NO_REMEDY}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
