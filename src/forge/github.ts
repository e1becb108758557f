import { AceError, orError } from "../errors.js";
import { findProgram, runProgram } from "../system/run-program.js";
import { asObjects, asString, parseIfJson } from "../text/json.js";
import { oneLine } from "../text/plain.js";
import type { PullRequestText } from "./forge.js";

export interface PullRequest {
  status: "opened" | "updated";
  url: string | null;
}

/**
 * Opens the pull request for a pushed branch, or updates the open one. Null if there is no `gh`.
 */
export async function openPullRequest(
  cwd: string,
  { head, base, title, body }: PullRequestText,
  link: string | null,
): Promise<PullRequest | null> {
  const program = findProgram("gh");
  if (!program) return null;
  const gh = async (args: string[], input?: string): Promise<string> => {
    const env = { ...process.env, GH_PROMPT_DISABLED: "1" };
    const { status, stdout, stderr } = await runProgram(program, ["pr", ...args], {
      cwd,
      env,
      input,
    });
    if (status === 0) return stdout.toString();
    const remedy = link ? ` Open the request at ${link}` : "";
    throw new AceError(
      "command-failed",
      `${head} is pushed, but \`gh pr ${args[0]}\` failed: ${oneLine(stderr)}${remedy}`,
    );
  };
  const text = ["--title", title, "--body-file", "-"];
  const update = async (): Promise<PullRequest | null> => {
    const listed = await gh([
      "list",
      "--head",
      head,
      "--state",
      "open",
      "--json",
      "number,url,isCrossRepository",
    ]);
    // Anyone can open a request from a fork's branch of the same name.
    const open = asObjects(parseIfJson(listed)).find(({ isCrossRepository }) => !isCrossRepository);
    if (!open) return null;
    await gh(["edit", String(open.number), ...text], body);
    return { status: "updated", url: asString(open.url) ?? null };
  };
  const create = async (): Promise<PullRequest> => {
    const printed = await gh(["create", "--head", head, "--base", base, ...text], body);
    return { status: "opened", url: /https?:\/\/\S+/.exec(printed)?.[0] ?? null };
  };
  const updated = await update();
  if (updated) return updated;
  const created = await orError(create);
  if (!(created instanceof Error)) return created;
  // A teammate may have opened it meanwhile.
  const theirs = await update();
  if (!theirs) throw created;
  return theirs;
}
