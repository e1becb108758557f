import type { Bullet } from "../playbook/bullet.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { hasConflict, itemLine } from "../render/block-content.js";
import { type BlockFile, refreshBlocks } from "../render/block-file.js";
import { describeOwnCopy, describeUnfollowed } from "../store/block-messages.js";
import type { Store } from "../store/store.js";
import { workTreeBlocks, writeBlock } from "../store/work-tree-blocks.js";
import { hint, hintOptions } from "../system/hint.js";
import { counted } from "../text/plain.js";
import { resolveSettings } from "./settings.js";

interface BlockFinding {
  file: string;
  line: number;
  level: "error" | "warning" | "fixed";
  kind: "block" | "typed-in-block" | "said-outside-block";
  message: string;
}

const MOST_NAMED = 3;

/** Compares each block in the work tree with the playbook there. */
export async function checkBlocks(
  store: Store,
  { bullets, problems }: ParsedPlaybook,
  rejected: readonly Bullet[],
  { fix, dryRun }: { fix?: boolean; dryRun?: boolean },
): Promise<BlockFinding[]> {
  if (problems.some(({ kind }) => kind === "conflict-marker")) return [];
  const blocks = await workTreeBlocks(store, bullets);
  refreshBlocks(blocks.files, bullets, resolveSettings(store.config).margin);
  const remedy = hint("check --fix", hintOptions(store));
  const findings: BlockFinding[] = [];
  for (const file of blocks.files) {
    const add = (
      level: BlockFinding["level"],
      message: string,
      kind?: BlockFinding["kind"],
    ): void => {
      findings.push({
        file: file.path,
        line: file.block.line,
        level,
        kind: kind ?? "block",
        message,
      });
    };
    const hasTyped = file.movesTypedText;
    const bytes = (file.saysOtherwise || hasTyped) && blocks.bytesOf(file);
    if (bytes && fix) {
      if (!dryRun) writeBlock(store, file, bytes);
      add("fixed", `wrote the block again from ${store.path}`);
    } else if (hasConflict(file.block.inside))
      add("error", `the block has conflict markers. ${remedy} mends it`);
    else if (file.saysOtherwise)
      add("error", `the block is out of date for ${differing(file)}. ${remedy} mends it`);
    else if (hasTyped)
      add("warning", `text is typed into the block. ${remedy} moves it out`, "typed-in-block");
    for (const { id } of rejected.filter((entry) => file.saysItself(entry)))
      add("warning", describeOwnCopy(file, id).slice(0, -1), "said-outside-block");
    if (!file.followsPlaybook)
      add("warning", describeUnfollowed(store, file).replace(/^T(.*)\.$/s, "t$1"));
  }
  for (const [file, message] of blocks.faults)
    findings.push({ file, line: 1, level: "error", kind: "block", message });
  return findings;
}

function differing({ found, content }: BlockFile): string {
  const balance = new Map<string, { id: string; count: number }>();
  for (const [{ items }, step] of [
    [found, 1],
    [content, -1],
  ] as const)
    for (const item of items) {
      const key = item.heading + itemLine(item);
      balance.set(key, { id: item.id, count: (balance.get(key)?.count ?? 0) + step });
    }
  const ids = [...new Set([...balance.values()].flatMap(({ id, count }) => (count ? id : [])))];
  return ids.length > MOST_NAMED
    ? counted(ids.length, "bullet")
    : ids.map((id) => `[${id}]`).join(", ");
}
