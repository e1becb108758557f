/** A pull request, or a merge request. */
export interface PullRequestText {
  head: string;
  base: string;
  title: string;
  body: string;
}

export interface Forge {
  isGitLab: boolean;
  /** The repository's page, or null for a remote that is only a folder. */
  page: string | null;
}

/** `named` is the user's `ace.forge` setting, for a GitLab whose host does not say so. */
export function forgeOf(remoteUrl: string, named: string | null): Forge {
  const [, host, path] =
    /^(?:https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)$/.exec(remoteUrl) ??
    /^(?:[^@/]+@)?([\w.-]{2,}):(?!\/\/)\/?(.+)$/.exec(remoteUrl) ??
    [];
  const page = host && path ? `https://${host}/${path.replace(/(\.git)?\/?$/, "")}` : null;
  return { isGitLab: named ? named.toLowerCase() === "gitlab" : /gitlab/i.test(host ?? ""), page };
}

export function compareLink({ page }: Forge, { base, head }: PullRequestText): string | null {
  const inPath = (branch: string): string => branch.split("/").map(encodeURIComponent).join("/");
  return page && `${page}/compare/${inPath(base)}...${inPath(head)}?expand=1`;
}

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
