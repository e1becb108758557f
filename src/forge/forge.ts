import { findProgram, runProgram } from "../system/run-program.js";

/** A pull request, or a merge request. */
export interface PullRequestText {
  head: string;
  base: string;
  title: string;
  body: string;
}

/** Where a repository is. It holds none of the credentials that a remote's URL may. */
interface Address {
  host: string;
  /** Such as `team/app`. */
  path: string;
  page: string;
}

export interface Forge {
  isGitLab: boolean;
  /** Null for a remote that is only a folder. */
  address: Address | null;
}

/** `named` is the user's `ace.forge` setting, for a GitLab whose host does not say so. */
export async function forgeOf(
  pushUrl: string,
  writtenUrl: string | null,
  named: string | null,
): Promise<Forge> {
  // `insteadOf` may expand a short name into an address, or turn an address into a folder.
  const [pushed, written] = [addressIn(pushUrl), addressIn(writtenUrl ?? "")];
  const isGitLab = named
    ? named.toLowerCase() === "gitlab"
    : [pushed, written].some((address) => /gitlab/i.test(address?.host ?? ""));
  const isAlias = pushed && !isGitLab && !/^(?:https?|git):/.test(pushUrl);
  return { isGitLab, address: isAlias ? await throughSshConfig(pushed) : (pushed ?? written) };
}

function addressIn(url: string): Address | null {
  const [, scheme, host, port = "", rest] =
    /^(https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(:\d+)?\/(.+)$/.exec(url) ??
    /^()(?:[^@/]+@)?([\w.-]{2,}):()(?!\/\/)\/?(.+)$/.exec(url) ??
    [];
  if (!host || !rest) return null;
  const path = rest.replace(/(\.git)?\/?$/, "");
  const site = scheme?.startsWith("http") ? `${scheme}://${host}${port}` : `https://${host}`;
  return { host, path, page: `${site}/${path}` };
}

/** People with two accounts give the host another name in ssh's config. `-G` connects to nothing. */
async function throughSshConfig(address: Address): Promise<Address> {
  const ssh = findProgram("ssh");
  const settings = ssh ? (await runProgram(ssh, ["-G", "--", address.host])).stdout.toString() : "";
  const real = /^hostname (\S+)/m.exec(settings)?.[1] ?? address.host;
  // GitHub has a second host, which takes only ssh, on port 443.
  const host = real === "ssh.github.com" ? "github.com" : real;
  return { host, path: address.path, page: `https://${host}/${address.path}` };
}

/** The page on which a person can open the request. */
export function newRequestLink(
  { isGitLab, address }: Forge,
  { base, head }: PullRequestText,
): string | null {
  if (!address) return null;
  if (isGitLab) {
    const query = new URLSearchParams({
      "merge_request[source_branch]": head,
      "merge_request[target_branch]": base,
    });
    return `${address.page}/-/merge_requests/new?${query}`;
  }
  const inPath = (branch: string): string => branch.split("/").map(encodeURIComponent).join("/");
  return `${address.page}/compare/${inPath(base)}...${inPath(head)}?expand=1`;
}
