import { AceError } from "../errors.js";
import { ownIdentity } from "./identity.js";
import type { Repository } from "./repository.js";

const KEY = "Signed-off-by:";
const SIGNOFF = /^Signed-off-by:/i;
const TRAILER = /^(?:[\w-]+:|\s|\(cherry picked from commit )/;

/** A sign-off is a person's statement, so the name that ace falls back on will not do. */
export async function requireIdentity(repo: Repository): Promise<void> {
  const own = await Promise.all([ownIdentity(repo, "AUTHOR"), ownIdentity(repo, "COMMITTER")]);
  if (own.every((ident) => ident !== null && addressIn(ident) !== "")) return;
  throw new AceError(
    "bad-config",
    'ace.config.json has "signoff": true, and Git does not know who you are. Set `git config user.name` and `git config user.email`.',
  );
}

/**
 * The message with its author's sign-off. Nobody signs for another, so someone else's commit that
 * lacks one gets the committer's, as with `git cherry-pick --signoff`.
 */
export function signedOff(
  message: string,
  { author, me, committer }: Record<"author" | "me" | "committer", string>,
): string {
  const signer = addressIn(author) === addressIn(me) ? author : committer;
  const signed = signoffsIn(message).map(addressIn);
  if (signed.includes(addressIn(author)) || signed.includes(addressIn(signer))) return message;
  return withTrailers(message, [`${KEY} ${signer.slice(0, signer.lastIndexOf(">") + 1)}`]);
}

/** For a commit that is made again with a new message. */
export function withSignoffsOf(original: string, message: string): string {
  const present = signoffsIn(message);
  const lost = signoffsIn(original).filter((line) => !present.includes(line));
  return lost.length > 0 ? withTrailers(message, lost) : message;
}

function addressIn(text: string): string {
  return /<([^<>]*)>/.exec(text)?.[1]?.toLowerCase() ?? "";
}

/** Git reads trailers from the last paragraph only, and never from the subject. */
function lastParagraph(message: string): string[] {
  const paragraphs = message.trim().split(/\n\s*\n/);
  return paragraphs.slice(1).at(-1)?.split(/\r?\n/) ?? [];
}

function signoffsIn(message: string): string[] {
  return lastParagraph(message).filter((line) => SIGNOFF.test(line));
}

function withTrailers(message: string, trailers: readonly string[]): string {
  const last = lastParagraph(message);
  const isBlock = /^[\w-]+:/.test(last[0] ?? "") && last.every((line) => TRAILER.test(line));
  const joins = isBlock || last.some((line) => SIGNOFF.test(line));
  return `${message.trimEnd()}\n${joins ? "" : "\n"}${trailers.join("\n")}\n`;
}
