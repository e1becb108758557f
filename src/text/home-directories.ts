/** Accounts that images, CI services and servers come with. Their paths are the same for all. */
const SERVICE_ACCOUNT =
  /(?:[\\/]|-(?:Users|home)-)(?:app(?:user|s)?|node|runner(?:admin)?|ubuntu|debian|centos|ec2-user|azureuser|vagrant|vscode|codespace|gitpod|coder|jovyan|circleci|travis|jenkins|gitlab-runner|buildkite-agent|vsts|vcap|ci|build(?:er)?|deploy(?:er)?|git|www(?:-data)?|web|site|nginx|postgres|mysql|redis|oracle|airflow|hadoop|spark|docker|nonroot|nobody|linuxbrew|gradle|bun|deno|nextjs|rails|django|forge|pi|pptruser|pwuser|seluser|worker|service|svc[\w-]*|s?ftp|backups?|[Ss]hared|Public|Default)$/;

// As text, since even to parse a pattern with `\p` takes a while, and a hook seldom needs this one.
const HOME_DIRECTORY = [
  String.raw`\b[A-Za-z]:(?:\\{1,4}|\/)Users(?:\\{1,4}|\/)(?:[^\s\\/"']{1,40} [^\s\\/"']{1,40}(?=\\)|[\p{L}\p{N}_.-]{1,255})`,
  String.raw`(?:(?<![\w.~-]|\b(?:GET|POST|PUT|PATCH|DELETE) )|(?<=\\[nrt]|(?<!\S)-[A-Za-z]))(?:\/(?:mnt\/[a-z]|[a-z]|var|usr|export))?\/(?:Users|home)\/[\p{L}_][\p{L}\p{N}_.-]{0,255}(?<!\.)`,
  // Some agents name a folder after the project's path, with hyphens for slashes.
  String.raw`(?<=[\\/])-(?:Users|home)-[\p{L}\p{N}_]{1,255}`,
].join("|");
let homeDirectory: RegExp | undefined;

/** On another machine, or in a web application, `~` would name a different place. */
function isElsewhere(before: string, after: string): boolean {
  return (
    /\b(?:route|page|endpoint|URL) [`"']?$/.test(before) ||
    /^\S{0,200} (?:on|in|inside) (?:the|our|each|every) (?:[\w-]+ )?(?:server|host|container|image|VM)s?\b/.test(
      after,
    )
  );
}

/** Puts `~` in place of each person's home directory. */
export function withoutHomes(text: string): string {
  if (!/Users|home/.test(text)) return text;
  homeDirectory ??= new RegExp(HOME_DIRECTORY, "gu");
  return text.replace(homeDirectory, (path, at: number) => {
    const end = at + path.length;
    const stays =
      SERVICE_ACCOUNT.test(path) ||
      (path.startsWith("/home/") &&
        isElsewhere(text.slice(Math.max(0, at - 12), at), text.slice(end, end + 250)));
    return stays ? path : "~";
  });
}
