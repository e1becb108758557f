import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { itemOf, loadedItems } from "../../src/integrations/hooks/loaded-blocks.js";
import { locatePlaybook } from "../../src/store/location.js";
import { bullet } from "../support/runs.js";

const BLOCK = "<!-- ace:begin default -->\n- [a-1] Be brief.\n<!-- ace:end default -->\n";
const GEMINI_READS_AGENTS = '{"context": {"fileName": ["AGENTS.md"]}} // ours';

test.each([
  ["claude", "CLAUDE.md", true, { "CLAUDE.md": BLOCK }],
  ["claude", "AGENTS.md alone", false, { "AGENTS.md": BLOCK }],
  ["claude", "an import", true, { "AGENTS.md": BLOCK, "CLAUDE.md": "See @AGENTS.md\r\n" }],
  [
    "claude",
    "an import from .claude",
    true,
    { "AGENTS.md": BLOCK, ".claude/CLAUDE.md": "@../AGENTS.md" },
  ],
  [
    "claude",
    "imports in a circle",
    false,
    { "AGENTS.md": "@CLAUDE.md", "CLAUDE.md": "@AGENTS.md" },
  ],
  [
    "claude",
    "an import in code",
    false,
    { "AGENTS.md": BLOCK, "CLAUDE.md": "```\n@AGENTS.md\n```" },
  ],
  ["claude", "a link", true, { "AGENTS.md": BLOCK, "CLAUDE.md": { link: "AGENTS.md" } }],
  ["claude", "a BOM and CRLF", true, { "CLAUDE.md": `\ufeff${BLOCK.replaceAll("\n", "\r\n")}` }],
  ["claude", "a rule", true, { ".claude/rules/ace.md": BLOCK }],
  [
    "claude",
    "a rule with paths",
    false,
    { ".claude/rules/ace.md": `---\npaths: [a]\n---\n${BLOCK}` },
  ],
  ["claude", "a skill", false, { ".claude/skills/ace/SKILL.md": BLOCK }],
  ["claude", "a subfolder", false, { "api/CLAUDE.md": BLOCK }],
  [
    "claude",
    "another playbook's block",
    false,
    { "CLAUDE.md": BLOCK.replaceAll("default", "ops") },
  ],
  ["claude", "CLAUDE.md, as Explore", false, { "CLAUDE.md": BLOCK }, { agent_type: "Explore" }],
  ["codex", "AGENTS.md", true, { "AGENTS.md": BLOCK }],
  ["codex", "CLAUDE.md", false, { "CLAUDE.md": BLOCK }],
  [
    "codex",
    "a file that is overridden",
    false,
    { "AGENTS.md": BLOCK, "AGENTS.override.md": "Mine." },
  ],
  ["codex", "what lies past 32 KiB", false, { "AGENTS.md": `${"words\n".repeat(6000)}${BLOCK}` }],
  ["codex", "the folder where it starts", true, { "api/AGENTS.md": BLOCK }, { cwd: "api" }],
  ["codex", "a folder above", true, { "AGENTS.md": BLOCK }, { cwd: "api" }],
  ["gemini", "GEMINI.md", true, { "GEMINI.md": BLOCK }],
  ["gemini", "AGENTS.md", false, { "AGENTS.md": BLOCK }],
  [
    "gemini",
    "a file that its settings name",
    true,
    { "AGENTS.md": BLOCK, ".gemini/settings.json": GEMINI_READS_AGENTS },
  ],
  [
    "gemini",
    "GEMINI.md, if they name another",
    false,
    { "GEMINI.md": BLOCK, ".gemini/settings.json": GEMINI_READS_AGENTS },
  ],
])("%s has a block from %s: %s", async (agent, _, isLoaded, files, fields = {}) => {
  const root = mkdtempSync(join(tmpdir(), "blocks-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (typeof content === "object") symlinkSync(content.link, join(root, path));
    else writeFileSync(join(root, path), content);
  }
  const event = { ...fields, cwd: join(root, fields.cwd ?? ".") };
  const items = await loadedItems({ agent, event, cwd: root, env: {} }, locatePlaybook(root));
  expect(items).toEqual(isLoaded ? [itemOf(bullet("a-1", "Be brief."))] : []);
});
