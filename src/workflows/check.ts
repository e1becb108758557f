import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { listItems } from "../playbook/list-items.js";
import { mend } from "../playbook/mend.js";
import { oppositePairs } from "../playbook/opposites.js";
import {
  type ParsedPlaybook,
  parsePlaybook,
  splitLines,
  writePlaybook,
} from "../playbook/parse.js";
import { sectionsOf } from "../playbook/sections.js";
import { tokensOf } from "../refine/plan.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import { isKeptEntry } from "../store/rejection-entry.js";
import { openStore, type Store, type StoreOptions } from "../store/store.js";
import { writeAtomically } from "../system/files.js";
import { hint, hintOptions } from "../system/hint.js";
import { encodeLike } from "../text/encoding.js";
import { findSensitive } from "../text/redact.js";
import { checkBlocks } from "./check-blocks.js";
import { readPlaybook } from "./read.js";
import { resolveSettings } from "./settings.js";
import { describeStale, staleBullets } from "./stale.js";

export interface Finding {
  file: string;
  line: number;
  /** Only an `error` is a fault. */
  level: "error" | "warning" | "fixed";
  kind: string;
  message: string;
}

export interface CheckReport {
  ok: boolean;
  playbook: string;
  bullets: number;
  tokens: number;
  findings: Finding[];
}

export interface CheckRequest {
  /** Mends the file in the work tree, and leaves it for the user to commit. */
  fix?: boolean;
  budget?: number;
  dryRun?: boolean;
}

const SENSITIVE = {
  secret: "a secret",
  card: "a card number",
  email: "an e-mail address",
  phone: "a phone number",
  personal: "personal data",
  redacted: "text that `redact` in the config names",
};

export async function check(
  open: StoreOptions,
  { fix, budget, dryRun }: CheckRequest,
): Promise<CheckReport> {
  // Its warnings would be the very findings below.
  const {
    location,
    playbook: found,
    config,
  } = await readPlaybook({ ...open, warn: () => undefined });
  const { path, file, root, rejectedPath } = location;
  const { text, fixes } = fix
    ? mend(found, sectionsOf(found, config.sections))
    : { text: "", fixes: [] };
  if (fixes.length > 0 && !dryRun)
    writeAtomically(file, encodeLike(text, readFileSync(file)), { mode: statSync(file).mode });
  const playbook = fixes.length > 0 ? parsePlaybook(text) : found;
  const rejected = readPlaybookFile(join(root, rejectedPath), rejectedPath);
  const { margin, sizeLimit, budget: set } = resolveSettings(config, { budget });
  const tokens = tokensOf(playbook.bullets, margin);
  const size: Finding = {
    file: path,
    line: 1,
    level: set ? "error" : "warning",
    kind: "size",
    message: `it renders to about ${tokens} tokens, which is over ${sizeLimit}. ${hint(`refine --budget ${sizeLimit}`, hintOptions(location))} proposes what to drop`,
  };
  const unnamed = `a list item with no id is not rendered. ${hint("check --fix", hintOptions(location))} gives it one`;
  const store = location.inRepository ? await openStore(open) : null;
  const rejections = rejected?.bullets.filter((entry) => !isKeptEntry(entry)) ?? [];
  const findings: Finding[] = [
    ...fixes.map((each): Finding => ({ file: path, level: "fixed", kind: "fix", ...each })),
    ...faultsIn(playbook, path, config.redact),
    ...listItems(playbook).map(
      ({ line }): Finding => ({
        file: path,
        line,
        level: "warning",
        kind: "plain-item",
        message: unnamed,
      }),
    ),
    ...(await outdated(store, playbook, path, margin)),
    ...(store ? await checkBlocks(store, playbook, rejections, { fix, dryRun }) : []),
    ...(tokens > sizeLimit ? [size] : []),
    ...(rejected ? stillLive(playbook, rejected, rejectedPath) : []),
    ...(rejected ? faultsIn(rejected, rejectedPath, config.redact) : []),
  ];
  return {
    ok: findings.every(({ level }) => level !== "error"),
    playbook: path,
    bullets: playbook.bullets.length,
    tokens,
    findings,
  };
}

/** Bullets that name what is gone, or that say the opposite of another. `store` is null with no repository. */
async function outdated(
  store: Store | null,
  { bullets, sections }: ParsedPlaybook,
  file: string,
  margin: number,
): Promise<Finding[]> {
  const lines = new Map<string, number>();
  for (const block of sections.flatMap(({ blocks }) => blocks))
    if (block.kind === "bullet" && !lines.has(block.bullet.id))
      lines.set(block.bullet.id, block.line);
  const warning = (id: string, kind: string, message: string): Finding => ({
    file,
    line: lines.get(id) ?? 1,
    level: "warning",
    kind,
    message: `[${id}] ${message}`,
  });
  const stale = store ? await staleBullets(store, bullets) : [];
  return [
    ...stale.map((each) =>
      warning(
        each.id,
        "stale",
        `names ${describeStale(each)}. Edit it, or run ${hint("refine", store ? hintOptions(store) : {})}`,
      ),
    ),
    ...oppositePairs(bullets, margin).map(([{ id }, later]) =>
      warning(
        later.id,
        "opposite",
        `says the opposite of [${id}] on line ${lines.get(id)}, and both are rendered. Take one out, or say when each applies`,
      ),
    ),
  ].sort((a, b) => a.line - b.line);
}

/** A plain Git merge can bring back a bullet that was rejected on the other side. */
function stillLive(playbook: ParsedPlaybook, rejected: ParsedPlaybook, file: string): Finding[] {
  const live = new Set(playbook.bullets.map(({ id }) => id));
  return rejected.sections
    .flatMap(({ blocks }) => blocks)
    .flatMap((block): Finding[] => {
      if (block.kind !== "bullet" || !live.has(block.bullet.id) || isKeptEntry(block.bullet))
        return [];
      const message = `[${block.bullet.id}] is rejected, yet in the playbook. Revert it again, or delete this entry`;
      return [{ file, line: block.line, level: "warning", kind: "rejected-but-live", message }];
    });
}

function faultsIn(
  playbook: ParsedPlaybook,
  file: string,
  patterns: readonly string[] | undefined,
): Finding[] {
  const text = writePlaybook(playbook);
  let [line, at] = [1, 0];
  const sensitive = findSensitive(text, patterns).map(({ start, label }): Finding => {
    line += splitLines(`${text.slice(at, start)}.`).length - 1;
    at = start;
    // An address or a number in a playbook may be meant, as a secret never is.
    const level = label === "email" || label === "phone" ? "warning" : "error";
    return { file, line, level, kind: label, message: `this looks like ${SENSITIVE[label]}` };
  });
  const problems = playbook.problems.map(
    (problem): Finding => ({ file, level: "error", ...problem }),
  );
  return [...problems, ...sensitive].sort((a, b) => a.line - b.line);
}
