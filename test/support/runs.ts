import { readRuns } from "../../src/trajectory/read.js";
import { jsonLines } from "./sandbox.js";

export const user = (text) => ({ type: "message", role: "user", text });
export const assistant = (text) => ({ type: "message", role: "assistant", text });
export const called = (name, input, output = "ok") => ({ type: "tool", name, input, output });
export const refusedCall = (name, input, output) => ({
  ...called(name, input, output),
  failed: true,
});
export const ran = (input, output?) => called("bash", input, output);
export const failed = (input, output) => refusedCall("bash", input, output);

export const PNPM_RUN = {
  task: "Run the tests",
  steps: [failed("npm test", 'npm error Unsupported URL Type "workspace:"'), ran("pnpm test")],
};

/** A run from which the rules learn exactly this sentence. It must start with Always or Never. */
export const teaching = (lesson, task = "Do the work") => ({ task, outcome: { feedback: lesson } });

export const [APPLES, BRIDGES, CANDLES] = ["apples", "bridges", "candles"].map(
  (word) => `Always count ${word} twice.`,
);
/** Three lessons, and two votes for a bullet that advises `make check`. */
export const RUNS = [
  teaching(APPLES),
  { ...teaching(BRIDGES, "Both"), steps: [ran("make check")] },
  teaching(CANDLES),
  { task: "Vote", steps: [ran("make check")] },
];

export async function read(content, { format } = {}) {
  const bytes = Buffer.isBuffer(content)
    ? content
    : Buffer.from(typeof content === "string" ? content : jsonLines(content));
  const result = { runs: [], warnings: [], faults: [] };
  const options = {
    format,
    warn: (text) => result.warnings.push(text),
    fault: (text) => result.faults.push(text),
  };
  for await (const run of readRuns({ name: "log", bytes: () => [bytes] }, options))
    result.runs.push(run);
  return result;
}

export async function runOf(content) {
  return (await read(content)).runs[0];
}

export const bullet = (id, text, more = {}) => ({
  id,
  section: "Strategies",
  text,
  helpful: 0,
  harmful: 0,
  flags: [],
  tags: [],
  ...more,
});

export function playbookOf(...lines) {
  return `# Playbook\n\n## Strategies\n\n${lines.join("\n\n")}\n`;
}
