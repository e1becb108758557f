import { AceError } from "../errors.js";
import { oneLine } from "../text/plain.js";
import { type Forge, newRequestLink, type PullRequestText } from "./forge.js";

/**
 * GitLab opens or updates the request as it takes the push. Any other remote would refuse these.
 */
export function mergeRequestOptions({ base, title, body }: PullRequestText): string[] {
  // An option is one line, and GitLab turns each \n into a break: so would it those in the text.
  const lines = body
    .split("\n")
    .map((line) =>
      line.startsWith("Ace-Delta:")
        ? line.replace(/\\[\\n]/g, (pair) => (pair === "\\n" ? "\\u000a" : "\\u005c"))
        : line.replaceAll("\\n", "\\\u2060n"),
    );
  return [
    "merge_request.create",
    `merge_request.target=${base}`,
    `merge_request.title=${title}`,
    `merge_request.description=${lines.join("\\n")}`,
  ];
}

/**
 * The request's page, from what GitLab said to a push with those options. Null if the project
 * prints no links. GitLab takes the push even when it refuses the options, and only warns.
 */
export function mergeRequestIn(
  said: string,
  forge: Forge,
  request: PullRequestText,
): string | null {
  // A warning is wrapped and centred, in a box of equals signs.
  const text = oneLine(said.replace(/^remote:/gm, ""));
  const isRefused = text.includes("Error encountered with push options");
  if (!isRefused && !text.includes("To create a merge request for"))
    return /https?:\/\/\S{1,500}\/merge_requests\/\d+/.exec(text)?.[0] ?? null;
  // The reason follows a copy of all the options.
  const reason = isRefused ? text.split("': ").at(-1)?.split(" ===")[0]?.slice(0, 300) : null;
  const link = newRequestLink(forge, request);
  throw new AceError(
    "command-failed",
    `${request.head} is pushed, but GitLab did not take its merge request${reason ? `: ${reason.replace(/\.$/, "")}` : ""}.${link ? ` Open it at ${link}` : ""}`,
  );
}
