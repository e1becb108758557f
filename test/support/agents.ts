import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findProgram } from "../../src/system/run-program.js";
import { PROJECT, Sandbox } from "./sandbox.js";

const STAND_IN = join(PROJECT, "test", "support", "stand-in-agent.cjs");

/** A repository whose PATH has git, sh and stand-ins for these agents, and so never a real one. */
export async function withAgents({
  agents = ["claude", "codex"],
  env = {},
  playbook,
  isSetUp = true,
} = {}) {
  const plain = isSetUp ? await Sandbox.withPlaybook(playbook) : Sandbox.repo();
  const [tools, bin] = [plain.path("../tools"), plain.path("../agents")];
  mkdirSync(tools);
  for (const name of ["git", "sh"]) symlinkSync(findProgram(name), join(tools, name));
  for (const agent of agents) {
    const script = `#!/bin/sh\nexec '${process.execPath}' '${STAND_IN}' ${agent} "$@"\n`;
    plain.write(`../agents/${agent}`, script);
    chmodSync(join(bin, agent), 0o755);
  }
  const plan = (planned) => plain.write("../plan.json", JSON.stringify(planned));
  plan({});
  return {
    box: plain.at(".", { ...env, PATH: [bin, tools].join(delimiter) }),
    /** A PATH without the stand-ins. */
    tools,
    plan,
    calls: () =>
      plain.has("../calls.jsonl")
        ? plain
            .read("../calls.jsonl")
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line))
        : [],
  };
}
