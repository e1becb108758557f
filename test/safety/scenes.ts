import { chmodSync, cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { lesson, modelServer, reflection } from "../support/model-server.js";
import { APPLES, BRIDGES, CANDLES, playbookOf, RUNS } from "../support/runs.js";
import { ACE, jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";

const TRIPWIRE = fileURLToPath(new URL("tripwire.cjs", import.meta.url));
const HOOK = ".git/hooks/reference-transaction";
const LEARN = "ace/learn/default";
const DOOM = '[ -z "$DOOMED" ] || kill -9 "$DOOMED" "$PPID"';
const SEEN_REFS = ["refs/heads", "refs/remotes", "refs/ace/outbox"];
const START = playbookOf(
  "[a-1] helpful=0 harmful=0 :: Run `make check` first.",
  "[a-2] helpful=1 harmful=0 :: Run the slow tests.",
  "[a-3] helpful=2 harmful=0 :: Run the slow tests nightly.",
  "[a-4] helpful=0 harmful=3 :: Guess the port.",
);
const LOG = "../runs.jsonl";

const propose = (box) => box.ok(["learn", "--review", LOG]);

function addRemote(box) {
  box.clone("remote.git", "--bare");
  box.git("remote", "add", "origin", "../remote.git");
  box.git("fetch", "-q");
}

export const THEIRS = "Theirs.\nAll of it.\n";

/** Adds, changes, deletes, and turns a file into a folder and a folder into a file. */
export function commitOthersWork(box) {
  box.git("rm", "-q", "gone.txt", "to-folder", "to-file/inner.txt");
  const paths = ["a.txt", "b new/é.txt", "m.txt", "to-folder/inner.txt", "to-file", "z.txt"];
  box.commit(Object.fromEntries(paths.map((path) => [path, THEIRS])));
}

export function commitOldWork(box) {
  const paths = ["a.txt", "gone.txt", "m.txt", "to-folder", "to-file/inner.txt", "z.txt"];
  box.commit(Object.fromEntries(paths.map((path) => [path, "Old.\n"])));
}

/** Git runs this command when it has written some of those files, and not the rest. */
export function filterHalfWay(box, command) {
  box.write(".git/info/attributes", "m.txt filter=half-way\n");
  box.git("config", "filter.half-way.smudge", command);
}

/** Each readies a repository, and gives the command that is to be stopped. */
export const SCENES = {
  learn: async () => ["learn", LOG],
  "learn with a block": async (box) => {
    await box.ok(["render", "--into", "AGENTS.md"]);
    box.commit({ "AGENTS.md": box.read("AGENTS.md") });
    box.write("AGENTS.md", `Not committed.\n\n${box.read("AGENTS.md")}`);
    return ["learn", LOG];
  },
  "learn with a model": async (box) => {
    const { env } = await modelServer({
      reflection: ({ user }) =>
        reflection(
          [APPLES, BRIDGES].flatMap((text) => (user.includes(text) ? lesson(text, text) : [])),
        ),
    });
    Object.assign(box.env, env);
    return ["learn", LOG, "--review"];
  },
  "the first learn": async (box) => {
    box.git("reset", "-q", "--hard", "HEAD~");
    box.git("config", "--remove-section", "merge.ace");
    return ["learn", LOG];
  },
  "learn --push": async (box) => {
    addRemote(box);
    return ["learn", LOG, "--push"];
  },
  "learn --push, with a teammate's work": async (box) => {
    commitOldWork(box);
    commitOthersWork(box);
    addRemote(box);
    box.git("reset", "-q", "--hard", "HEAD~");
    return ["learn", LOG, "--push"];
  },
  refine: async () => ["refine"],
  sync: async (box) => {
    await propose(box);
    box.git("checkout", "-q", LEARN);
    box.deleteLine(CANDLES);
    box.git("checkout", "-q", "main");
    await box.ok(["vote", "a-1", "helpful"]);
    addRemote(box);
    return ["sync", "--push"];
  },
  "sync of a branch that is checked out": async (box) => {
    commitOldWork(box);
    await propose(box);
    commitOthersWork(box);
    box.git("checkout", "-q", LEARN);
    return ["sync"];
  },
  "review of all": async (box) => {
    await propose(box);
    return ["review", "--accept", "all"];
  },
  "review of all but one": async (box) => {
    await propose(box);
    return ["review", "--accept", "all", "--reject", box.idOf(CANDLES, LEARN)];
  },
  "review of some": async (box) => {
    await propose(box);
    const [kept, dropped] = [BRIDGES, CANDLES].map((text) => box.idOf(text, LEARN));
    return ["review", "--accept", kept, "--reject", dropped];
  },
};

/** A repository with work in hand, of which each trial gets a copy. */
export class Scene {
  private constructor(
    private readonly box: Sandbox,
    readonly args: string[],
  ) {}

  static async of(name) {
    const box = await Sandbox.withPlaybook(START);
    box.write(LOG, jsonLines(RUNS));
    const scene = new Scene(box, await SCENES[name](box));
    box.write("src/app.js", "Staged.\n");
    box.git("add", "src");
    if (box.has(PLAYBOOK) && !name.includes("--push")) {
      box.write(PLAYBOOK, box.read().replace("# Playbook", "# Staged"));
      box.git("add", PLAYBOOK);
      box.write(PLAYBOOK, box.read().replace("first.", "by hand."));
    }
    filterHalfWay(box, `${DOOM}; cat`);
    box.write(HOOK, `#!/bin/sh\n${DOOM}\n`);
    chmodSync(box.path(HOOK), 0o755);
    return scene;
  }

  async trial(use) {
    const top = mkdtempSync(join(tmpdir(), "trial-"));
    cpSync(this.box.path(".."), top, { recursive: true });
    const result = await use(new Sandbox(join(top, "work"), { ...this.box.env, HOME: top }));
    rmSync(top, { recursive: true, maxRetries: 5 });
    return result;
  }

  start(box, env = {}) {
    return box.at(".", env).start(process.execPath, ["--require", TRIPWIRE, ACE, ...this.args]);
  }

  /** What a run that nothing stops leaves, its steps, and how long it takes. */
  unbroken() {
    return this.trial(async (box) => {
      const began = performance.now();
      const { status, stderr } = await this.start(box, { TRIP_LOG: box.path("../steps") }).done;
      const ms = performance.now() - began;
      expect(status, stderr).toBe(0);
      return { ms, state: stateOf(box), steps: box.read("../steps").trim().split("\n") };
    });
  }

  /** All that must hold right after a stop, and after the same command is run again. */
  async expectRecovery(box, state, when) {
    expect(box.git("fsck", "--strict", "--no-dangling", "--no-progress"), when).toBe("");
    expect(box.git("show", ":src/app.js"), when).toBe("Staged.");
    if (this.box.has(PLAYBOOK)) {
      const [now, then] = [box, this.box].map((each) => parsePlaybook(each.read()));
      const texts = ({ bullets }) => bullets.map(({ text }) => text);
      expect([now.problems, texts(now)], when).toEqual([[], expect.arrayContaining(texts(then))]);
    }
    const { status, stderr } = await box.ace(this.args);
    expect(status, `${when}\n${stderr}`).toBe(0);
    expect(stateOf(box), when).toEqual(state);
  }
}

export function locksIn(box) {
  return readdirSync(box.path(".git"), { recursive: true }).filter((path) =>
    /\.lock$|^ace.(lock|journal\.json)$/.test(path),
  );
}

/** All but the commits' ids, which depend on the time. */
function stateOf(box) {
  const refs = box.git("for-each-ref", "--format=%(refname) %(tree)", "--", ...SEEN_REFS);
  return {
    refs,
    subjects: refs.split("\n").map((line) => box.git("log", "--format=%s", line.split(" ")[0])),
    index: box.git("ls-files", "--stage"),
    status: box.git("status", "--porcelain"),
    playbook: box.read(),
    block: box.has("AGENTS.md") && box.read("AGENTS.md"),
    driver: box.git("config", "merge.ace.driver"),
    locks: locksIn(box),
    queue: box.has(".git/ace/queue")
      ? readdirSync(box.path(".git/ace/queue")).filter((name) => name.endsWith(".json"))
      : [],
  };
}
