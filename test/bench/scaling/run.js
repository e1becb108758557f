// Checks that ten times the input takes about ten times as long, for inputs of many awkward shapes.
// Usage: node test/bench/scaling/run.js [PATTERN] [--megabytes 10]
import { spawnSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { here, repository, saved, scratch, timed } from "../performance/workbench.js";
import { LOGS, MESSAGES, PLAYBOOKS, UNREFINED } from "./shapes.js";

const ACE = here("../../../bin/ace.js");
// Linear work gives 10 or less, and quadratic work 100. The rest is room for the garbage collector.
const WORST_RATIO = 20;
const LONGEST_SECONDS = 180;
// No key or setting of the user's takes part.
const ENV = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: "1" };

const { values, positionals } = parseArgs({
  options: { megabytes: { type: "string", default: "10" } },
  allowPositionals: true,
});
const size = Number(values.megabytes) * 1e6;
const wanted = new RegExp(positionals[0] ?? "");
const template = await repository();
const folder = join(scratch, "work");

const asFile = (text) => [saved("input", text)];

function asPlaybook(text) {
  writeFileSync(join(folder, "playbooks", "default.md"), text);
  return [];
}

async function commit(...args) {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  await timed("git", [...identity, "commit", "-qa", ...args], { cwd: folder });
  return [];
}

function asCommit(message) {
  asPlaybook("# Changed\n");
  return commit("--cleanup=verbatim", "-F", saved("message", `Squash\n\n${message}`));
}

function asCommittedPlaybook(text) {
  asPlaybook(text);
  return commit("-m", "Grow");
}

async function asProposals(text) {
  await asCommittedPlaybook(text);
  await timed(process.execPath, [ACE, "refine"], { cwd: folder });
  return [];
}

const COMMANDS = [
  ["parse --redact", LOGS, asFile],
  ["learn", LOGS, asFile],
  ["render", PLAYBOOKS, asPlaybook],
  ["check", PLAYBOOKS, asPlaybook],
  ["import", PLAYBOOKS, asFile],
  ["refine --dry-run", UNREFINED, asCommittedPlaybook],
  ["review --accept all", UNREFINED, asProposals],
  ["log", MESSAGES, asCommit],
];

// Processor time, unlike the clock, says much the same on a busy machine.
const METER = saved(
  "meter.cjs",
  `process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));`,
);

/** What a command costs in a fresh repository, or why it gave no result. */
async function costOf(command, place, input) {
  rmSync(folder, { recursive: true, force: true });
  cpSync(template, folder, { recursive: true });
  const args = [ACE, ...command.split(" "), ...(await place(input))];
  const { signal, stderr, output } = spawnSync(process.execPath, ["--require", METER, ...args], {
    cwd: folder,
    env: ENV,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    timeout: LONGEST_SECONDS * 1000,
    killSignal: "SIGKILL",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  // Exit status 1 is a result too: some of these inputs have faults for ace to report.
  const crash = signal ?? /\b(?:Range|Type)Error\b.*|Maximum call stack.*/.exec(stderr)?.[0];
  if (crash) return { text: crash };
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]);
  const seconds = (userCPUTime + systemCPUTime) / 1e6;
  return { seconds, text: `${seconds.toFixed(2)} s, ${Math.round(maxRSS / 1024)} MB` };
}

console.log(`| Command | Input | ${size / 1e7} MB | ${size / 1e6} MB | Ratio |`);
console.log("|---|---|---|---|---|");
for (const [command, shapes, place] of COMMANDS) {
  for (const [name, shape] of Object.entries(shapes)) {
    if (!wanted.test(`${command} ${name}`)) continue;
    const small = await costOf(command, place, shape(size / 10));
    const large = small.seconds ? await costOf(command, place, shape(size)) : { text: "" };
    const ratio = large.seconds / small.seconds;
    const passes = ratio <= WORST_RATIO;
    if (!passes) process.exitCode = 1;
    const verdict = passes ? ratio.toFixed(1) : `fails: ${ratio.toFixed(1)}`;
    console.log(`| ${[command, name, small.text, large.text, verdict].join(" | ")} |`);
  }
}
