import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { isatty } from "node:tty";
import { afterEach, expect, test, vi } from "vitest";
import { endProgram } from "../../src/system/end-program.js";
import { runProgram, runWithDeadline } from "../../src/system/run-program.js";
import { Sandbox } from "../support/sandbox.js";

// These show what ace asks of Windows and macOS, and not what those systems then do.
vi.mock("node:child_process", { spy: true });
vi.mock("node:tty", { spy: true });

const { platform } = process;
const pretend = (value) => Object.defineProperty(process, "platform", { value });
afterEach(() => {
  pretend(platform);
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const isHidden = () => spawn.mock.lastCall[2].windowsHide;

test("a program gets no console window, and keeps a terminal that it may have to ask on", async () => {
  isatty.mockReturnValue(false);
  await runProgram("true", []);
  expect(isHidden()).toBe(true);
  isatty.mockReturnValue(true);
  await runProgram("true", []);
  expect(isHidden()).toBe(false);
  await runWithDeadline(["true"], { label: "It", seconds: 60 });
  expect(isHidden()).toBe(true);
});

test("EPERM for the process group still ends in the deadline's own error", async () => {
  vi.spyOn(process, "kill").mockImplementation(() => {
    throw Object.assign(new Error("kill EPERM"), { code: "EPERM", syscall: "kill" });
  });
  const running = runWithDeadline(["sleep", "600"], { label: "It", seconds: 0.05 });
  await expect(running).rejects.toThrow("It gave no answer");
});

test("on Windows, the system's own taskkill is given the tree, but only while it runs", async () => {
  const box = Sandbox.empty();
  box.write("System32/taskkill.exe", `#!/bin/sh\necho "$@" >> '${box.path("calls")}'\n`);
  chmodSync(box.path("System32/taskkill.exe"), 0o755);
  vi.stubEnv("SystemRoot", box.dir);
  const child = spawn("sleep", ["600"]);
  pretend("win32");
  endProgram(child);
  await once(child, "exit");
  endProgram(child);
  expect(box.read("calls")).toBe(`/pid ${child.pid} /t /f\n`);
});
