import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { AceError } from "../../errors.js";
import { builtFile } from "../../system/own-paths.js";
import { runProgram } from "../../system/run-program.js";
import { print } from "../output.js";
import { paint } from "../views/style.js";

/** `piped` names a file for its standard input. It gives the standard output. */
export type RunCommand = (
  program: "ace" | "git",
  args: string[],
  piped?: string,
) => Promise<string>;

export function say(text: string): void {
  print("", paint.cyan(`# ${text}`));
}

/** Runs real commands in a folder, and shows each with what it printed. */
export function runnerIn(cwd: string): RunCommand {
  // The user's keys, hooks and signing have no part in this.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GIT_|OPENAI_|ACE_)/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    ...Object.fromEntries(
      ["AUTHOR", "COMMITTER"].flatMap((role) => [
        [`GIT_${role}_NAME`, "ace demo"],
        [`GIT_${role}_EMAIL`, "demo@localhost"],
      ]),
    ),
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    // Git takes this name on Windows too, and cannot open Node's `devNull` there.
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    FORCE_COLOR: String(paint.level),
  };
  return async (program, args, piped) => {
    const line = `${piped ? `cat ${piped} | ` : ""}${program} ${args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`;
    print(paint.bold(`$ ${line}`));
    const options = { cwd, env, input: piped && readFileSync(join(cwd, piped)) };
    const { status, stdout, stderr } = await (program === "ace"
      ? runProgram(process.execPath, [builtFile("cli.js"), ...args], options)
      : runProgram(program, args, options));
    print((stderr + stdout).trimEnd());
    if (status !== 0)
      throw new AceError("command-failed", `The demo stopped: \`${line}\` exited with ${status}.`);
    return stdout.toString();
  };
}
