import { identity, identityEnv } from "./identity.js";
import { git, gitBytes, type Repository, readSetting } from "./repository.js";
import { signedOff } from "./signoff.js";

/** Makes a commit again with a later commit date, so that it has the same content and a new id. */
export async function redate(
  repo: Repository,
  commit: string,
  { signoff }: { signoff?: boolean },
): Promise<string> {
  const [raw, me, sign] = await Promise.all([
    gitBytes(repo, ["cat-file", "commit", commit]),
    identity(repo, "COMMITTER"),
    readSetting(repo, "commit.gpgsign", "bool"),
  ]);
  const end = raw.indexOf("\n\n");
  const headers = raw.subarray(0, end).toString().split("\n");
  const values = (name: string): string[] =>
    headers.flatMap((line) => (line.startsWith(`${name} `) ? line.slice(name.length + 1) : []));
  const secondsIn = (ident = ""): number => Number(ident.split(" ").at(-2));
  // Within the same second, the present time would give the same commit.
  const seconds = Math.max(secondsIn(me), secondsIn(values("committer")[0]) + 1);
  const [author = me] = values("author");
  const [encoding = "UTF-8"] = values("encoding");
  const message = raw.subarray(end + 2);
  // A name cannot be added to a message in another encoding.
  const signs = signoff && /^utf-?8$/i.test(encoding);
  const args = [
    ...["-c", `i18n.commitEncoding=${encoding}`, "commit-tree"],
    ...(sign === "true" ? ["-S"] : []),
    ...values("parent").flatMap((parent) => ["-p", parent]),
    `${commit}^{tree}`,
  ];
  return git(repo, args, {
    input: signs ? signedOff(message.toString(), { author, me, committer: me }) : message,
    env: {
      ...identityEnv("AUTHOR", author),
      ...identityEnv("COMMITTER", me.replace(/\d+(?= \S+$)/, String(seconds))),
    },
  });
}
