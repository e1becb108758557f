// Measures ace beside its targets and its peers. docs/performance.md gives the method.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { backlog, learnAfterMove, rejectAll } from "./backlog.js";
import { learnHistories } from "./histories.js";
import { repositoryWithFix, sendEvent, TOOL_EVENTS } from "./hook-events.js";
import { largeLog, logOfShortRuns, runsThatTeach, splicedPlaybook } from "./inputs.js";
import { bareParse, distinctSessions } from "./sessions.js";
import { LATENCY_MS, standIn } from "./stand-in.js";
import { historiesTogether, trialsTogether } from "./together.js";
import { trainPrompts } from "./train-prompts.js";
import {
  ace,
  corpusFile,
  corpusText,
  emptyNode,
  here,
  medians,
  pythonWith,
  repository,
  saved,
  timed,
} from "./workbench.js";

const TAU_RUNS = 32;
const whole = (value) => Math.round(value).toLocaleString("en");
const seconds = (value) => `${value.toFixed(2)} s`;
const times = (value) => `${value.toFixed(value < 1 ? 3 : 2)} ×`;

function row(work, measured, target, isMet) {
  console.log(
    `| ${work} | ${measured} | ${target} | ${isMet === undefined ? "" : isMet ? "met" : "MISSED"} |`,
  );
}

function ratioRow(work, ratio, against, most, took) {
  const measured = `${took ? `${seconds(took)}: ` : ""}${times(ratio)} ${against}`;
  row(work, measured, `at most ${most} ×`, ratio <= most);
}

const small = () => corpusText("playbooks", "appworld-offline.txt");
const large = () => corpusText("bench", "playbook-5000.md");
const acePlaybook = () => pythonWith("ace-playbook[openai]==0.3.0");

async function peer(python, job, playbook, env, ...args) {
  const bullets = saved(
    "bullets.json",
    (await ace(await repository(playbook), ["list", "--json"])).stdout,
  );
  // LiteLLM would otherwise fetch its price list as it starts.
  return timed(python, [here("peer.py"), job, bullets, ...args], {
    env: { ...env, LITELLM_LOCAL_MODEL_COST_MAP: "True" },
  });
}

const BENCHES = {
  async model() {
    const server = await standIn();
    const tau = corpusFile("bench", "tau-airline-32.json");
    const learn = async (playbook) => {
      const run = await ace(
        await repository(playbook),
        // The stand-in quotes the task, and a held lesson would spare the Curator's call.
        ["learn", tau, "--model", "stand-in", "--trusted-user", "--json"],
        server.env,
      );
      const taught = JSON.parse(run.stdout).trajectories.filter(({ ops }) =>
        ops.some(({ op }) => op === "add"),
      );
      if (taught.length !== TAU_RUNS)
        throw new Error(`Only ${taught.length} runs taught a lesson.`);
      return { ...run, each: server.take().characters / TAU_RUNS };
    };
    const [{ each }, onLarge] = [await learn(small()), await learn(large())];
    row(
      "Prompt characters per trajectory, 318 bullets",
      whole(each),
      "at most 29,000",
      each <= 29_000,
    );
    row(
      "The same, 5,000 bullets",
      `${whole(onLarge.each)}: ${times(onLarge.each / each)}`,
      "within 15%",
      Math.abs(onLarge.each / each - 1) <= 0.15,
    );
    let fastest = (TAU_RUNS * 2 * LATENCY_MS) / 1000;
    const peers = [
      ["ace-playbook", acePlaybook(), "playbook_learn"],
      ["ace-framework", pythonWith("ace-framework[instructor]==0.8.9"), "framework_learn"],
    ];
    for (const [name, python, job] of peers.filter(([, python]) => python)) {
      const run = await peer(python, job, small(), server.env, tau);
      const theirs = server.take().characters / TAU_RUNS;
      row(
        `${name}, 318 bullets`,
        `${whole(theirs)} characters (ace: ${times(each / theirs)}), ${seconds(run.seconds)}`,
        "",
      );
      fastest = Math.min(fastest, run.seconds);
    }
    const [own] = await medians(5, () => learn(small()));
    row(
      "Time for the 32 runs",
      `${seconds(own)}: ${times(own / fastest)} ${seconds(fastest)}`,
      "at most 0.2 ×; aim 0.1",
      own / fastest <= 0.2,
    );
  },

  async lessons() {
    const projects = await learnHistories();
    const [gold, found, bullets] = ["gold", "found", "bullets"].map((key) =>
      projects.flatMap((project) => project[key]),
    );
    const noCommand = found.filter(({ kind }) => kind !== "command").length;
    row(
      "Gold lessons that the rules find",
      `${found.length} of ${gold.length}, ${noCommand} of them no plain command`,
      "16 or more; 7 or more",
      found.length >= 16 && noCommand >= 7,
    );
    const counts = projects.map((project) => project.bullets.length);
    row("Bullets for each project", counts.join(", "), "at most 15", Math.max(...counts) <= 15);
    const same = projects.flatMap((project) =>
      project.bullets.filter((text) => project.oneAtATime.includes(text)),
    );
    const apart = projects.flatMap((project) => project.oneAtATime).length;
    row(
      "The same sessions fed one at a time",
      `${same.length} of ${bullets.length} in the same words, among ${apart}`,
      "80% or more",
      same.length >= 0.8 * bullets.length,
    );
    // No program can say whether a bullet is useful, so they are printed for a reader.
    for (const { name, bullets: together, oneAtATime } of projects)
      for (const text of new Set([...together, ...oneAtATime]))
        console.error(`${name}${together.includes(text) ? "" : ", one at a time"}: ${text}`);
  },

  async sessions() {
    const { folder, bytes, files } = distinctSessions();
    let repo;
    const [bare, first, again] = await medians(
      3,
      () => bareParse(folder),
      async () => {
        repo = await repository();
        return ace(repo, ["learn", folder]);
      },
      () => ace(repo, ["learn", folder]),
    );
    row(
      `\`learn\`, ${whole(bytes / 2 ** 20)} MB in ${files} sessions`,
      `${seconds(first)}: ${times(first / bare)} a bare parse`,
      "at most 3 ×; aim 1.5",
      first / bare <= 3,
    );
    row("The same folder again", times(again / bare), "at most 1 ×", again / bare <= 1);
  },

  async together() {
    const { histories, mostPerSession, evidenceShare } = await historiesTogether();
    row(
      "Prompt characters for each session, with `--together`",
      histories.map(({ perSession }) => whole(perSession)).join(", "),
      "at most 4,000",
      mostPerSession <= 4000,
    );
    row(
      "Gold lessons whose evidence those prompts have",
      `${whole(100 * evidenceShare)}%`,
      "80% or more",
      evidenceShare >= 0.8,
    );
    for (const { name, missed } of histories)
      for (const lesson of missed) console.error(`${name}, not sent: ${lesson}`);
    const { perRun, mixed, pairs } = await trialsTogether();
    row(
      "The same for each of 200 tau runs",
      `${whole(perRun)}; ${pairs} of ${mixed} mixed tasks as pairs`,
      "at most 7,000; all",
      perRun <= 7000 && pairs === mixed,
    );
  },

  async train() {
    const { characters, share } = await trainPrompts();
    row(
      "Reflector characters in `train`, 85% right",
      `${whole(characters)}: ${times(share)} a reflection on each attempt`,
      "at most a third",
      share <= 1 / 3,
    );
  },

  async render() {
    const [plain, configured] = [await repository(small()), await repository(small())];
    writeFileSync(join(configured, "ace.config.json"), '{ "margin": 3 }\n');
    const ways = {
      "`render`, 318 bullets": () => ace(plain, ["render"]),
      "The same, with a config file": () => ace(configured, ["render"]),
      "The same, with `--budget`": () => ace(plain, ["render", "--budget", "2000"]),
      "The same, with `--path`": () => ace(plain, ["render", "--path", "src/app.js"]),
    };
    const [node, ...own] = await medians(41, emptyNode, ...Object.values(ways));
    for (const [at, work] of Object.keys(ways).entries())
      ratioRow(work, own[at] / node, "an empty node", 2);
  },

  async hook() {
    const repo = await repositoryWithFix(small());
    const jobs = TOOL_EVENTS.map((each) => (round) => sendEvent(repo, each, round));
    // The first failure after the playbook has changed builds an index, which the rest read.
    const first = await jobs.at(-1)("first");
    const [node, ...own] = await medians(41, emptyNode, ...jobs);
    for (const [at, { name }] of TOOL_EVENTS.entries())
      ratioRow(`The hook, after ${name}`, own[at] / node, "an empty node", 2);
    row("The first failure after the playbook has changed", seconds(first.seconds), "");
  },

  async backlog() {
    const repos = [
      await backlog({ bullets: 200, pending: 40 }),
      await backlog({ bullets: 2000, pending: 400 }),
    ];
    const works = {
      "`review`": (folder) => ace(folder, ["review"]),
      "`learn --review` of one log after main has moved": learnAfterMove,
    };
    for (const [work, job] of Object.entries(works)) {
      const [few, many] = await medians(7, ...repos.map((repo) => (round) => job(repo, round)));
      ratioRow(`${work}, 400 pending on 2,000 bullets`, many / few, "40 on 200", 3, many);
    }
  },

  async reject() {
    const sizes = [400, 4000];
    const repos = [];
    for (const pending of sizes) repos.push(await backlog({ bullets: 200, pending }));
    const [few, many] = await medians(
      3,
      ...sizes.map((pending, at) => () => rejectAll(repos[at], pending)),
    );
    ratioRow("`review --reject all`, 4,000 items", many / few, "400", 12, many);
    const [start] = await medians(3, async () => {
      const event = JSON.stringify({ hook_event_name: "SessionStart", cwd: repos[1] });
      const run = await ace(repos[1], ["hook", "run", "claude"], undefined, event);
      if (!/4,?000 lessons wait/.test(run.stdout)) throw new Error("The hook gave no count.");
      return run;
    });
    row("The start hook, with 4,000 pending", seconds(start), "under 10 s", start < 10);
  },

  async refine() {
    const refine = async (playbook) => ace(await repository(playbook), ["refine"]);
    const [own] = await medians(3, () => refine(large()));
    if (acePlaybook()) {
      const theirs = (await peer(acePlaybook(), "playbook_dedupe", large())).seconds;
      row(
        "`refine`, 5,000 bullets",
        `${seconds(own)}: ${times(theirs / own)} as fast as ace-playbook`,
        "25 ×",
        theirs / own >= 25,
      );
    }
    const huge = (await refine(splicedPlaybook(50_000))).seconds;
    row(
      "`refine`, 50,000 bullets",
      `${seconds(huge)}: ${times(huge / own)} 5,000`,
      "at most 15 ×",
      huge / own <= 15,
    );
  },

  async commits() {
    const learn = async (count) => {
      const run = await ace(await repository(), ["learn", runsThatTeach(count)]);
      if (!run.stdout.includes(`${count} commits`))
        throw new Error(`Not every run made a commit:\n${run.stdout.slice(-300)}`);
      return run;
    };
    const [few, many] = await medians(
      3,
      () => learn(100),
      () => learn(1000),
    );
    row(
      "`learn`, 1,000 commits",
      `${times(many / few)} 100; ${whole(1000 / many)} a second`,
      "at most 15 ×; aim 50 a second",
      many / few <= 15,
    );
  },

  async memory() {
    const gigabytes = Number(process.env.ACE_BENCH_GB ?? 1);
    const probe = saved(
      "probe.cjs",
      'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS));',
    );
    const logs = [largeLog, logOfShortRuns].map((write) => write(gigabytes * 2 ** 30));
    const learn = async (log) =>
      ace(await repository(), ["learn", log], { NODE_OPTIONS: `--require "${probe}"` });
    for (const run of await Promise.all(logs.map(learn))) {
      const megabytes = Number(/peak (\d+)/.exec(run.stderr)[1]) / 1024;
      const count = Number(/^(\d+) trajectories/m.exec(run.stdout)[1]);
      row(
        `\`learn\`, ${gigabytes} GB of JSONL`,
        `${whole(megabytes)} MB; ${whole(count)} runs, ${whole(count / run.seconds)} a second`,
        "under 400 MB",
        megabytes < 400,
      );
    }
  },

  async history() {
    const repos = [];
    for (const count of [50, 5000]) {
      const folder = await repository();
      await ace(folder, ["learn", runsThatTeach(count)]);
      await timed("git", ["gc", "--quiet"], { cwd: folder });
      repos.push({ folder, id: JSON.parse((await ace(folder, ["list", "--json"])).stdout)[0].id });
    }
    const commands = {
      "`learn` of one log": (_, round) => ["learn", runsThatTeach(1, 9000 + round)],
      "`show`": ({ id }) => ["show", id],
      "`log -n 20`": () => ["log", "-n", "20"],
    };
    for (const [name, argsFor] of Object.entries(commands)) {
      const [, old] = repos;
      rmSync(join(old.folder, ".git", "ace", "cache"), { recursive: true, force: true });
      const cold = (await ace(old.folder, argsFor(old, 99))).seconds;
      const [young, warm] = await medians(
        9,
        ...repos.map((repo) => (round) => ace(repo.folder, argsFor(repo, round))),
      );
      row(
        `${name}, after 5,000 deltas`,
        `${times(warm / young)} after 50; ${seconds(warm)} warm, ${seconds(cold)} cold`,
        "at most 2 ×",
        warm / young <= 2,
      );
    }
  },
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES);
if (!process.env.ACE_CORPUS || !wanted.every((name) => name in BENCHES)) {
  console.error(`ACE_CORPUS=FOLDER npm run bench -- [${Object.keys(BENCHES).join(" ")}]`);
  process.exit(2);
}
console.log("| Work | Measured | Target | |\n| --- | --- | --- | --- |");
for (const name of wanted) await BENCHES[name]();
