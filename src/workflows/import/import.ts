import { createReadStream, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { currentBranch } from "../../branches/target.js";
import { AceError } from "../../errors.js";
import { LIMITS, overNesting, overSize } from "../../limits.js";
import type { Foreign } from "../../playbook/import/foreign.js";
import { fromJson } from "../../playbook/import/from-json.js";
import { fromText } from "../../playbook/import/from-text.js";
import type { Setup } from "../../store/setup.js";
import type { Store } from "../../store/store.js";
import { type HintOptions, hint, hintOptions } from "../../system/hint.js";
import { decode } from "../../text/encoding.js";
import { isTooDeep, parseScanned } from "../../text/json.js";
import { stripEscapeCodes } from "../../text/plain.js";
import {
  type ChangeOptions,
  type Delivered,
  deliver,
  isProposed,
  proposalTarget,
} from "../change-target.js";
import { type Imported, Importer } from "./importer.js";

export interface ImportReport extends Delivered {
  files: Imported[];
  setup: Setup | null;
  dryRun: boolean;
}

/** One commit for each file. All are read first, so that one that cannot be changes nothing. */
export async function importFiles(
  store: Store,
  paths: readonly string[],
  options: ChangeOptions & { cwd: string },
): Promise<ImportReport> {
  const { cwd, dryRun = false } = options;
  const read: { path: string; foreign: Foreign }[] = [];
  for (const path of paths)
    read.push({
      path,
      foreign: await readForeign(resolve(cwd, path), path, hintOptions(store, options)),
    });
  const target = await (isProposed(options)
    ? proposalTarget(store, options)
    : currentBranch(store, { dryRun }));
  const imported = await target.land(async (transaction) => {
    const importer = new Importer(transaction, store.config);
    const results: Imported[] = [];
    for (const { path, foreign } of read)
      results.push(await importer.take(basename(path), foreign));
    return results;
  });
  const made = imported.map(({ commit }) => commit);
  const { commits, ...delivered } = await deliver(store, target, made, options);
  const files = imported.map((each, at) => ({ ...each, commit: commits[at] ?? null }));
  return { files, setup: target.setup, dryRun, ...delivered };
}

async function readForeign(file: string, name: string, hints: HintOptions): Promise<Foreign> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory())
    throw new AceError("not-found", `${name} is not a file. Check the path.`);
  if (stats.size > LIMITS.playbookBytes) throw overSize(name, LIMITS.playbookBytes);
  // A pipe has no size until it is read.
  const bytes = await buffer(createReadStream(file, { end: LIMITS.playbookBytes }));
  if (bytes.length > LIMITS.playbookBytes) throw overSize(name, LIMITS.playbookBytes);
  const text = stripEscapeCodes(decode(bytes, name));
  if (!/^\s*(?:\{|\[\s*[{\]])/.test(text.slice(0, 1000))) return withBullets(fromText(text), name);
  if (isTooDeep(text)) throw overNesting(name);
  const json = parseScanned(text.trim());
  if (json === undefined) throw new AceError("bad-input", `${name} is broken JSON.`);
  const foreign = fromJson(json);
  if (foreign) return withBullets(foreign, name);
  throw new AceError(
    "unknown-format",
    `${name} is JSON, but no playbook of kayba's, ace-playbook's or ace's. For a log, use ${hint("learn", hints)}.`,
  );
}

function withBullets(foreign: Foreign, name: string): Foreign {
  if (foreign.bullets.length > 0) return foreign;
  throw new AceError(
    "bad-input",
    `${name} has no bullets and no list items to import, and no paragraph that reads as a rule.`,
  );
}
