import { git, type Repository, runGitIn } from "./repository.js";

type IdentityKind = "AUTHOR" | "COMMITTER";

const ASK = ["-c", "user.useConfigOnly=true", "var"];

/** `Name <address> seconds zone`, as the user set it. Null for one that git would guess. */
export async function ownIdentity(repo: Repository, role: IdentityKind): Promise<string | null> {
  const own = await runGitIn(repo.root, [...ASK, `GIT_${role}_IDENT`]);
  return own.status === 0 ? own.stdout.toString().trim() : null;
}

/** The user's own, or else ace's. */
export async function identity(repo: Repository, role: IdentityKind): Promise<string> {
  const env = { [`GIT_${role}_NAME`]: "ace", [`GIT_${role}_EMAIL`]: "ace@localhost" };
  return (await ownIdentity(repo, role)) ?? git(repo, [...ASK, `GIT_${role}_IDENT`], { env });
}

export function identityEnv(role: IdentityKind, ident: string): NodeJS.ProcessEnv {
  const [, name, email, date] = /^(.*) <(.*)> (.*)$/.exec(ident) ?? [];
  return {
    [`GIT_${role}_NAME`]: name,
    [`GIT_${role}_EMAIL`]: email,
    [`GIT_${role}_DATE`]: `@${date}`,
  };
}

/** The date is ISO 8601, in UTC. */
export function readIdentity(ident: string): { name: string; date: string } {
  const [, name = "", seconds = "0"] = /^(.*) <.*> (\d{1,11}) /.exec(ident) ?? [];
  return { name, date: new Date(Number(seconds) * 1000).toISOString().replace(".000", "") };
}
