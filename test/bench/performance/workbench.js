import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const scratch = mkdtempSync(join(tmpdir(), "ace-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

// No key or setting of the user's takes part. Git's clean-up is off, as it would run into the next
// row.
const GIT = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "gc.auto", GIT_CONFIG_VALUE_0: "0" };
const ENV = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: "1", ...GIT };

/** Gives the seconds from start to exit, and what it printed. */
export function timed(program, args, { cwd = scratch, env, input } = {}) {
  const began = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { ...ENV, ...env },
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
  });
  child.stdin?.end(input);
  const printed = Promise.all(
    [child.stdout, child.stderr].map(async (stream) =>
      Buffer.concat(await stream.toArray()).toString(),
    ),
  );
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", async (status) => {
      const seconds = (performance.now() - began) / 1000;
      const [stdout, stderr] = await printed;
      if (status === 0) resolve({ seconds, stdout, stderr });
      else
        reject(
          new Error(
            `${[program, ...args].join(" ")} exited with ${status}:\n${stderr.slice(-1500)}`,
          ),
        );
    });
  });
}

export const ace = (cwd, args, env, input) =>
  timed(process.execPath, [here("../../../bin/ace.js"), ...args], { cwd, env, input });

export const emptyNode = () => timed(process.execPath, ["-e", ""]);

const IDENTITY = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
export const git = (cwd, ...args) => timed("git", [...IDENTITY, ...args], { cwd });

/** Runs each in turn, many times over, so that a slow moment falls on all of them. */
export async function medians(times, ...jobs) {
  const samples = jobs.map(() => []);
  for (let round = 0; round < times; round++)
    for (const [at, job] of jobs.entries()) samples[at].push((await job(round)).seconds);
  return samples.map((seconds) => seconds.sort((a, b) => a - b)[Math.floor(times / 2)]);
}

export async function repository(playbook) {
  const folder = mkdtempSync(join(scratch, "repo-"));
  mkdirSync(join(folder, "playbooks"));
  if (playbook) writeFileSync(join(folder, "playbooks", "default.md"), playbook);
  await ace(folder, ["init"]);
  return folder;
}

export function saved(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

export const corpusFile = (...path) => join(process.env.ACE_CORPUS, ...path);
export const corpusText = (...path) => readFileSync(corpusFile(...path), "utf8");

const environments = new Map();

/** The Python of a temporary venv that has these packages, or null if they do not install. */
export function pythonWith(...packages) {
  const folder = join(scratch, `venv-${environments.size}`);
  if (environments.has(packages[0])) return environments.get(packages[0]);
  let python = join(folder, "bin", "python");
  try {
    execFileSync(process.env.PYTHON ?? "python3", ["-m", "venv", folder], { stdio: "pipe" });
    execFileSync(python, ["-m", "pip", "install", "--quiet", ...packages], { stdio: "pipe" });
  } catch (error) {
    console.error(
      `${packages[0]} did not install, so it is left out: ${error.message.trim().split("\n").at(-1)}`,
    );
    python = null;
  }
  environments.set(packages[0], python);
  return python;
}
