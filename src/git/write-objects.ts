import { AceError } from "../errors.js";
import { oneLine } from "../text/plain.js";
import { identity, identityEnv } from "./identity.js";
import { looseObjects } from "./loose-objects.js";
import { git, type Repository, readSetting, runGitIn } from "./repository.js";
import { requireIdentity, signedOff } from "./signoff.js";

export type WriteObject = (type: "blob" | "tree" | "commit", content: Buffer) => Promise<string>;

export interface NewCommit {
  tree: string;
  parent: string | null;
  message: string;
  /** `Name <address> seconds zone`, for a commit that is being replayed. */
  author?: string;
}

export interface ObjectWriter {
  /** It may give the id before the object is on the disk. */
  object: WriteObject;
  commit(commit: NewCommit): Promise<string>;
  /** Waits until every object is, which must come before git is told of any. */
  flush(): Promise<void>;
}

export async function openObjectWriter(
  repo: Repository,
  { signoff }: { signoff?: boolean } = {},
): Promise<ObjectWriter> {
  if (signoff) await requireIdentity(repo);
  const [sign, shared, me, committer] = await Promise.all([
    readSetting(repo, "commit.gpgsign", "bool"),
    readSetting(repo, "core.sharedRepository"),
    identity(repo, "AUTHOR"),
    identity(repo, "COMMITTER"),
  ]);
  // isomorphic-git knows neither SHA-256 nor the permissions of a repository that a group shares.
  const plain = repo.objectFormat === "sha1" && shared === null;
  const { object, flush } = plain
    ? await looseObjects(repo)
    : { object: gitProgramWriter(repo), flush: async () => undefined };
  return {
    object,
    flush,
    async commit({ tree, parent, message: given, author = me }) {
      const message = signoff ? signedOff(given, { author, me, committer }) : given;
      if (sign === "true") {
        await flush();
        return signedCommit(repo, { tree, parent, message, author }, committer);
      }
      const people = `author ${author}\ncommitter ${committer}`;
      const text = `tree ${tree}\n${parent ? `parent ${parent}\n` : ""}${people}\n\n${message}`;
      return object("commit", Buffer.from(text));
    },
  };
}

/** For an object that git is to read at once. */
export function flushing({ object, flush }: ObjectWriter): WriteObject {
  return async (type, content) => {
    const oid = await object(type, content);
    await flush();
    return oid;
  };
}

function gitProgramWriter(repo: Repository): WriteObject {
  return (type, input) => git(repo, ["hash-object", "-w", "-t", type, "--stdin"], { input });
}

async function signedCommit(
  repo: Repository,
  { tree, parent, message, author }: Required<NewCommit>,
  committer: string,
): Promise<string> {
  const args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-S", tree];
  const { status, stdout, stderr } = await runGitIn(
    repo.root,
    parent ? [...args, "-p", parent] : args,
    {
      input: message,
      env: { ...identityEnv("AUTHOR", author), ...identityEnv("COMMITTER", committer) },
    },
  );
  if (status === 0) return stdout.toString().trim();
  throw new AceError(
    "git-failed",
    `Git is set to sign commits, and signing failed: ${oneLine(stderr)} Check your signing key.`,
  );
}
