import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { addOp } from "../../src/playbook/ops.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { shortHash } from "../../src/text/hash.js";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const ACE = join(PROJECT, "bin", "ace.js");
export const PLAYBOOK = "playbooks/default.md";

/** A folder with a HOME of its own, in which ace and git are run as a user would run them. */
export class Sandbox {
  constructor(
    readonly dir: string,
    readonly env: Record<string, string | undefined>,
  ) {}

  static empty({ identity = true } = {}) {
    const top = mkdtempSync(join(tmpdir(), "box-"));
    const box = new Sandbox(join(top, "work"), { ...process.env, HOME: top, GIT_EDITOR: "true" });
    mkdirSync(box.dir);
    const user = identity ? "[user]\nname = Test User\nemail = test@example.com\n" : "";
    box.write("../.gitconfig", `[init]\ndefaultBranch = main\n${user}`);
    return box;
  }

  /** A repository with one commit of other work, and no playbook. */
  static repo(...initArgs) {
    const box = Sandbox.empty();
    box.git("init", "-q", ...initArgs);
    box.commit({ "src/app.js": "one\n", "README.md": "# App\n" });
    return box;
  }

  static async withPlaybook(text?: string) {
    const box = Sandbox.repo();
    if (text) box.write(PLAYBOOK, text);
    await box.ok(["init"]);
    return box;
  }

  at(path, env = {}) {
    return new Sandbox(join(this.dir, path), { ...this.env, ...env });
  }

  clone(name, ...args) {
    this.git("clone", "-q", ...args, `file://${this.dir}`, join("..", name));
    return this.at(join("..", name));
  }

  path(path) {
    return join(this.dir, path);
  }

  has(path) {
    return existsSync(this.path(path));
  }

  read(path = PLAYBOOK) {
    return readFileSync(this.path(path), "utf8");
  }

  write(path, content) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content);
  }

  commit(files, message = "Work") {
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    this.git("add", "--", ...Object.keys(files));
    this.git("commit", "-q", "-m", message);
  }

  /** Commits a playbook with the trailer of a delta by the rules. By default it added every bullet. */
  commitAsLearned(text, ops = parsePlaybook(text).bullets.map((bullet) => addOp(bullet))) {
    const delta = {
      v: 1,
      id: shortHash(text),
      playbook: "default",
      kind: "learn",
      reflector: "rules",
      forReview: false,
      ops,
    };
    this.commit({ [PLAYBOOK]: text }, `Learn\n\nAce-Delta: ${JSON.stringify(delta)}`);
  }

  git(...args) {
    const options = { cwd: this.dir, env: this.env, encoding: "utf8", stdio: "pipe" } as const;
    return execFileSync("git", args, options).trimEnd();
  }

  head() {
    return this.git("rev-parse", "HEAD");
  }

  start(program, args, input = "") {
    const child = spawn(program, args, { cwd: this.dir, env: this.env });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    // A program that refuses its arguments does not read its input.
    child.stdin.on("error", (error) => expect(error.code).toBe("EPIPE"));
    child.stdin.end(typeof input === "string" || Buffer.isBuffer(input) ? input : jsonLines(input));
    const done = new Promise((resolve) =>
      child.on("close", (status) => resolve({ status, ...output })),
    );
    return { child, done };
  }

  /** Runs ace on a real terminal, and types each answer once its question is on the screen. */
  converse(args, answers) {
    const line = [process.execPath, ACE, ...args].map((word) => `'${word}'`).join(" ");
    return this.onTerminal(line, answers);
  }

  async onTerminal(line, answers) {
    const child = spawn("script", ["-qec", line, "/dev/null"], { cwd: this.dir, env: this.env });
    const waiting = [...answers];
    let [screen, read] = ["", 0];
    child.stdout.setEncoding("utf8").on("data", (text) => {
      screen += text;
      if (waiting.length === 0 || !screen.includes(waiting[0][0], read)) return;
      read = screen.length;
      child.stdin.write(waiting.shift()[1]);
    });
    return { status: await new Promise((resolve) => child.on("close", resolve)), screen };
  }

  /** Deletes the lines that hold this text, as a reviewer would, and commits. */
  deleteLine(text, message = "Not this one") {
    const kept = this.read()
      .split("\n")
      .filter((line) => !line.includes(text));
    this.commit({ [PLAYBOOK]: kept.join("\n") }, message);
  }

  idOf(text, revision = "HEAD") {
    const line = this.git("show", `${revision}:${PLAYBOOK}`)
      .split("\n")
      .find((each) => each.includes(text));
    return /^\[(.*?)\]/.exec(line)[1];
  }

  ace(args, input?) {
    return this.start(process.execPath, [ACE, ...args], input).done;
  }

  async ok(args, input?) {
    const { status, stdout, stderr } = await this.ace(args, input);
    expect(status, `ace ${args.join(" ")}\n${stderr}`).toBe(0);
    return stdout;
  }

  async json(args, input?) {
    return JSON.parse(await this.ok([...args, "--json"], input));
  }

  async texts(...args) {
    return (await this.json(["list", ...args])).map(({ text }) => text);
  }

  trailers(revision = "HEAD") {
    const lines = this.git("log", "-1", "--format=%(trailers:key=Ace-Delta,valueonly)", revision);
    return lines
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }
}

export function jsonLines(values) {
  return [values]
    .flat()
    .map((value) => `${JSON.stringify(value)}\n`)
    .join("");
}
