import { posix } from "node:path";
import { git } from "../../git/repository.js";
import { Packages } from "../../learn/scopes/packages.js";
import { instructionText } from "../../store/instruction-files.js";
import type { Store } from "../../store/store.js";
import { asObject, asString, parseIfJson } from "../../text/json.js";

const MANIFESTS = [
  ...["package.json", "deno.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod"],
  ...["pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs"],
  ...["pubspec.yaml", "Package.swift", "*.csproj"],
];
/** A manifest in one of these belongs to a sample or to somebody else, and not to a package. */
const NO_PACKAGE =
  /(?:^|\/)(?:node_modules|vendor|third[_-]party|_*fixtures?_*|testdata|_*tests?_*|examples?|samples?|templates?)\//;

/** The tracked folders below the root that have a manifest. Undefined unless there are several. */
export async function readPackages({ repo, root }: Store): Promise<Packages | undefined> {
  const args = ["ls-files", "-z", "--", ...MANIFESTS.map((name) => `:(top,glob)*/**/${name}`)];
  const listed = await git(repo, args, { env: { GIT_LITERAL_PATHSPECS: "0" } });
  const manifests = listed.split("\0").filter((path) => path && !NO_PACKAGE.test(path));
  const folders = new Set(manifests.map((path) => posix.dirname(path)));
  return folders.size > 1 ? new Packages(root, folders, () => byName(root, manifests)) : undefined;
}

/** A name that two packages have tells neither. */
function byName(root: string, manifests: readonly string[]): Map<string, string> {
  const folders = new Map<string, string>();
  const shared = new Set<string>();
  for (const path of manifests) {
    const name = nameIn(root, path);
    const folder = posix.dirname(path);
    // pnpm finds `@shop/api` by `api` too.
    for (const each of name ? [name, posix.basename(name)] : []) {
      if ((folders.get(each) ?? folder) !== folder) shared.add(each);
      folders.set(each, folder);
    }
  }
  for (const name of shared) folders.delete(name);
  return folders;
}

function nameIn(root: string, path: string): string | undefined {
  if (!/\.(?:json|toml)$/.test(path)) return undefined;
  const text = instructionText(root, path)?.replace(/^\ufeff/, "") ?? "";
  if (path.endsWith(".json")) return asString(asObject(parseIfJson(text)).name);
  const table = text.split(/^(?=\[)/m).find((each) => /^\[(?:package|project)\]/.test(each));
  return /^name *= *["']([^"'\n]+)/m.exec(table ?? "")?.[1];
}
