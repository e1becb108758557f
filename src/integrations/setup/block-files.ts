import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseJsonc } from "../../config/jsonc.js";
import { isExpected, withRemedy } from "../../errors.js";
import { hasBlock } from "../../render/managed-block.js";
import { importsIn, instructionText } from "../../store/instruction-files.js";
import type { Store } from "../../store/store.js";
import { realPath } from "../../system/files.js";
import { asObject } from "../../text/json.js";
import { AGENTS } from "../hooks/agents.js";
import type { CodingAgent } from "./agent-names.js";

export interface AgentsFile {
  /** From the root. */
  file: string;
  readers: CodingAgent[];
}

type Project = Pick<Store, "root" | "name" | "warn">;

const SHARED = "AGENTS.md";

/** Each agent reads the first of its files that exists. If none does, the last is made. */
const FILES: Record<CodingAgent, string[]> = {
  claude: ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.md"],
  codex: ["AGENTS.override.md", SHARED],
  gemini: ["GEMINI.md"],
  copilot: [SHARED],
  cursor: [SHARED],
  qwen: ["QWEN.md"],
  pi: [SHARED, "CLAUDE.md", SHARED],
};

/** These follow `@path` in their file. */
const IMPORTERS: CodingAgent[] = ["claude", "gemini", "qwen"];

/** As few files as give each agent the block. With no agent, the file that most of them read. */
export function blockFiles(
  project: Project,
  agents: readonly CodingAgent[],
  home: string,
): AgentsFile[] {
  const files = new Map<string, AgentsFile>();
  // Copilot reads other agents' files too, and would get the block twice.
  for (const agent of agents.toSorted(
    (a, b) => Number(a === "copilot") - Number(b === "copilot"),
  )) {
    const taken = [...files.values()].find(({ file }) => /^(AGENTS|CLAUDE|GEMINI)\.md$/.test(file));
    const file = agent === "copilot" && taken ? taken.file : fileReadBy(agent, project, home);
    const real = realPath(join(project.root, file));
    const entry = files.get(real) ?? { file, readers: [] };
    entry.readers.push(agent);
    files.set(real, entry);
  }
  return files.size > 0 ? [...files.values()] : [{ file: SHARED, readers: [] }];
}

function fileReadBy(agent: CodingAgent, project: Project, home: string): string {
  const { root, name } = project;
  const names = (agent === "gemini" && geminiFile(project, home)) || FILES[agent];
  const file = names.find((each) => existsSync(join(root, each))) ?? names.at(-1) ?? SHARED;
  const [path, shared] = [join(root, file), realPath(join(root, SHARED))];
  if (realPath(path) === shared) return SHARED;
  const text = instructionText(root, file) ?? "";
  if (!IMPORTERS.includes(agent) || hasBlock(text, name)) return file;
  const isShared = importsIn(text).some((to) => realPath(resolve(dirname(path), to)) === shared);
  return isShared ? SHARED : file;
}

/** Gemini's settings may name other files. The project's come before the user's. */
function geminiFile({ root, warn }: Project, home: string): [string] | undefined {
  for (const folder of [root, home]) {
    const { settings } = AGENTS.gemini;
    try {
      const text = instructionText(folder, settings) ?? "";
      const { context } = asObject(parseJsonc(text, join(folder, settings)));
      // The settings come with a clone, so they may not choose any file but Markdown at the root.
      const names = [asObject(context).fileName]
        .flat()
        .filter((name): name is string => typeof name === "string" && /^\w[\w.-]*\.md$/.test(name));
      if (names[0]) return [names.includes(SHARED) ? SHARED : names[0]];
    } catch (error) {
      if (!isExpected(error)) throw error;
      warn(withRemedy(error));
    }
  }
  return undefined;
}
