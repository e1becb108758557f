import { AceError, orError } from "../errors.js";
import { findProgram, runProgram } from "../system/run-program.js";
import { asObjects, asString, parseIfJson } from "../text/json.js";
import { oneLine } from "../text/plain.js";
import { type Forge, newRequestLink, type PullRequestText } from "./forge.js";

export interface PullRequest {
  status: "opened" | "updated";
  url: string | null;
}

const NOT_LOGGED_IN = 4;

/** With any of these set, `gh` sends a token to whatever host it is given. */
const FOR_ANY_HOST = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "CODESPACES"];

/**
 * Opens the pull request for a pushed branch, or updates the open one. Null if there is no `gh`.
 */
export async function openPullRequest(
  cwd: string,
  forge: Forge,
  request: PullRequestText,
): Promise<PullRequest | null> {
  const program = findProgram("gh");
  if (!program) return null;
  const { head, base, title, body } = request;
  const { address } = forge;
  const env = environmentFor(forge);
  const gh = async (command: string, args: string[], input?: string): Promise<string> => {
    const words = [...command.split(" "), ...args];
    const { status, stdout, stderr } = await runProgram(program, words, { cwd, env, input });
    if (status === 0) return stdout.toString();
    const link = newRequestLink(forge, request);
    const remedy = link ? ` Open the request at ${link}` : "";
    throw new AceError(
      "command-failed",
      `${head} is pushed, but \`gh ${command}\` failed: ${oneLine(stderr)}${remedy}`,
      { status },
    );
  };
  // Left to itself, `gh` prefers a remote named `upstream`, which does not have the branch.
  const which = [...(address ? ["--repo", `${address.host}/${address.path}`] : []), "--head", head];

  const update = async (): Promise<PullRequest | null> => {
    const fields = "number,url,isCrossRepository";
    const listed = await gh("pr list", [...which, "--state", "open", "--json", fields]);
    // Anyone can open a request from a fork's branch of the same name.
    const open = asObjects(parseIfJson(listed)).find(({ isCrossRepository }) => !isCrossRepository);
    if (!open) return null;
    const url = asString(open.url) ?? null;
    // The request's own URL has the present name of a repository that was renamed.
    const path = /\/([\w.-]+\/[\w.-]+)\/pull\/\d+$/.exec(url ?? "")?.[1] ?? "{owner}/{repo}";
    const host = address ? ["--hostname", address.host] : [];
    // Before 2.82.1, `gh pr edit` asks for classic projects, which GitHub refuses.
    await gh(
      "api",
      [`repos/${path}/pulls/${open.number}`, ...host, "--method", "PATCH", "--input", "-"],
      JSON.stringify({ title, body }),
    );
    return { status: "updated", url };
  };
  const create = async (): Promise<PullRequest> => {
    const args = [...which, "--base", base, "--title", title, "--body-file", "-"];
    const printed = await gh("pr create", args, body);
    return { status: "opened", url: /https?:\/\/\S+/.exec(printed)?.[0] ?? null };
  };

  const updated = await orError(update);
  // A remote that is a folder has no requests, so whether `gh` is logged in does not matter.
  if (!address && updated instanceof AceError && updated.data.status === NOT_LOGGED_IN) return null;
  if (updated instanceof Error) throw updated;
  if (updated) return updated;
  const created = await orError(create);
  if (!(created instanceof Error)) return created;
  // A teammate may have opened it meanwhile.
  const theirs = await update();
  if (!theirs) throw created;
  return theirs;
}

/** The remote may be no GitHub at all, so an enterprise's token goes only to `GH_HOST`. */
function environmentFor({ address }: Forge): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...process.env, GH_PROMPT_DISABLED: "1" };
  if (address && address.host.toLowerCase() !== env.GH_HOST?.toLowerCase())
    for (const name of FOR_ANY_HOST) delete env[name];
  return env;
}
