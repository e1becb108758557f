import { readFileChanges } from "../git/file-changes.js";
import { readObjects } from "../git/read-objects.js";
import type { Repository } from "../git/repository.js";
import { indexBy } from "../lists.js";
import { isObject, parseIfJson } from "../text/json.js";
import type { Mention } from "./mentions.js";
import type { DatedMention, Gone, Period } from "./period.js";

interface Manifest {
  scripts: Map<string, unknown>;
  dependencies: string[];
}

/** A script that one commit took out of one package.json. */
interface ScriptRemoval {
  name: string;
  path: string;
  to: string | undefined;
}

/** The scripts that a package.json had when they were mentioned, and that none has now. */
export async function goneScripts(
  period: Period,
  mentions: readonly DatedMention[],
): Promise<Map<Mention, Gone>> {
  if (mentions.length === 0) return new Map();
  const { repo, tip, files } = period;
  const paths = files.filter((file) => /^(?:.*\/)?package\.json$/.test(file));
  const now = await readManifests(
    repo,
    paths.map((path) => `${tip}:${path}`),
  );
  const live = new Set([...now.values()].flatMap(({ scripts }) => [...scripts.keys()]));
  // With no script of that name, `pnpm eslint` runs the package's program.
  const programs = new Set([...now.values()].flatMap(({ dependencies }) => dependencies));
  const missing = mentions.filter(
    ({ mention: { name, shorthandOf = "npm" } }) =>
      !live.has(name) && !(shorthandOf !== "npm" && programs.has(name)),
  );
  if (missing.length === 0) return new Map();

  const removals = indexBy(await readRemovals(period), ({ name }) => [name]);
  const suspects = missing.flatMap((each) =>
    (removals.get(each.mention.name) ?? []).map(({ path }) => ({ ...each, path })),
  );
  const then = await readManifests(
    repo,
    suspects.map(({ written, path }) => `${written}:${path}`),
  );
  const followed = (name: string): string | undefined => {
    const seen = new Set<string>();
    let at: string | undefined = name;
    for (; at && !live.has(at) && !seen.has(at); at = removals.get(at)?.at(-1)?.to) seen.add(at);
    return at && live.has(at) ? at : undefined;
  };
  const found = new Map<Mention, Gone>();
  for (const { mention, written, path } of suspects) {
    const [before, after] = [then.get(`${written}:${path}`), now.get(`${tip}:${path}`)];
    if (!before?.scripts.has(mention.name)) continue;
    // The new name may have come in one commit, and the old one gone in a later one.
    const renamedTo = followed(mention.name) ?? newNameOf(mention.name, before, after) ?? null;
    found.set(mention, { kind: "script", renamedTo });
  }
  return found;
}

async function readRemovals({ repo, range }: Period): Promise<ScriptRemoval[]> {
  const changes = await readFileChanges(repo, range, "manifests");
  const versions = await readManifests(
    repo,
    changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()),
  );
  return changes.flatMap((change) => {
    const [before, after] = [versions.get(change.before ?? ""), versions.get(change.after ?? "")];
    // A file that is broken says nothing of its scripts.
    if (!before || (change.after && !after) || change.path.includes("\n")) return [];
    return [...before.scripts.keys()]
      .filter((name) => !after?.scripts.has(name))
      .map((name) => ({ name, path: change.path, to: newNameOf(name, before, after) }));
  });
}

/** The script that runs the same command, and that was not there before. */
function newNameOf(name: string, before: Manifest, after?: Manifest): string | undefined {
  return [...(after?.scripts ?? [])].find(
    ([other, command]) => command === before.scripts.get(name) && !before.scripts.has(other),
  )?.[0];
}

/** By the name of the object. One that is missing or is no JSON is left out. */
async function readManifests(
  repo: Repository,
  names: readonly string[],
): Promise<Map<string, Manifest>> {
  const distinct = [...new Set(names)];
  const objects = await readObjects(repo, distinct);
  const entries = (value: unknown): [string, unknown][] =>
    isObject(value) ? Object.entries(value) : [];
  const manifests = new Map<string, Manifest>();
  distinct.forEach((name, at) => {
    const json = parseIfJson(objects[at]?.content.toString().trim() ?? "");
    if (!isObject(json)) return;
    const dependencies = [json.dependencies, json.devDependencies].flatMap(entries);
    manifests.set(name, {
      scripts: new Map(entries(json.scripts)),
      dependencies: dependencies.map(([each]) => each),
    });
  });
  return manifests;
}
