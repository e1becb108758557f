import { git, type Repository, runGitIn } from "./repository.js";

type IdentityKind = "AUTHOR" | "COMMITTER";

/** `Name <address> seconds zone`, as the user set it. One that git would guess is not used. */
export async function identity(repo: Repository, role: IdentityKind): Promise<string> {
  const args = ["-c", "user.useConfigOnly=true", "var", `GIT_${role}_IDENT`];
  const own = await runGitIn(repo.root, args);
  if (own.status === 0) return own.stdout.toString().trim();
  return git(repo, args, {
    env: { [`GIT_${role}_NAME`]: "ace", [`GIT_${role}_EMAIL`]: "ace@localhost" },
  });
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
