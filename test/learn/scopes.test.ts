import { describe, expect, test } from "vitest";
import { curation, lesson, modelServer, reflection } from "../support/model-server.js";
import { failed, playbookOf, ran, teaching } from "../support/runs.js";
import { jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";

const ERROR = 'npm error Unsupported URL Type "workspace:"';
const [API, WEB] = ["api", "web"].map((name) => `packages/${name}/**`);

async function monorepo(playbook?, names = ["api", "web"]) {
  const box = await Sandbox.withPlaybook(playbook);
  const manifests = names.map((name) => [`packages/${name}/package.json`, `{"name":"@x/${name}"}`]);
  box.commit({ "test/fixtures/a/package.json": "{}", ...Object.fromEntries(manifests) });
  return box;
}

let count = 0;
const runIn = (name, ...steps) => ({
  task: `Task ${count++}`,
  cwd: name ? `/ci/checkout/packages/${name}` : "/ci/checkout",
  steps,
});
const stumbling = (name, fix = "pnpm test") => runIn(name, failed("npm test", ERROR), ran(fix));
const flagsIn = async (box) => (await box.json(["list"])).map(({ flags }) => flags.join(" "));

describe.concurrent("a lesson in a monorepo", () => {
  test("is for its package, and widens as it comes up elsewhere", async () => {
    const box = await monorepo();
    await box.ok(["learn"], [stumbling("api"), stumbling("api")]);
    expect(await flagsIn(box)).toEqual([`paths=${API}`]);
    await box.ok(["learn"], stumbling("web"));
    expect(await flagsIn(box)).toEqual([`paths=${API},${WEB}`]);
    await box.ok(["learn"], stumbling(""));
    expect(await flagsIn(box)).toEqual([""]);
    await box.ok(["revert", "HEAD"]);
    expect(await flagsIn(box)).toEqual([`paths=${API},${WEB}`]);
  });

  test("is found by the package's name", async () => {
    const box = await monorepo();
    const [bad, good] = ["npm", "pnpm"].map((tool) => `${tool} test`);
    const steps = [failed(`${bad} -w @x/web`, ERROR), ran(`${good} -w @x/web`)];
    await box.ok(["learn"], runIn("", ...steps));
    expect(await flagsIn(box)).toEqual([`paths=${WEB}`]);
  });

  test("has no scope where there is one package, or when a person says it", async () => {
    const single = await monorepo(undefined, ["api"]);
    await single.ok(["learn"], stumbling("api"));
    expect(await flagsIn(single)).toEqual([""]);
    const box = await monorepo();
    await box.ok(["learn"], { ...runIn("api"), ...teaching("Always squash the commits.") });
    expect(await flagsIn(box)).toEqual([""]);
  });

  test("stays apart from another package's fix for the same failure", async () => {
    const box = await monorepo();
    await box.ok(["learn"], [stumbling("api"), stumbling("web", "yarn test")]);
    expect(await flagsIn(box)).toEqual([`paths=${API}`, `paths=${WEB}`]);
  });

  test("that a person has scoped stays as it is, and a copy waits for review", async () => {
    const box = await monorepo();
    await box.ok(["learn"], stumbling("api"));
    box.commit({ [PLAYBOOK]: box.read().replace(API, "packages/api/src/**") });
    await box.ok(["learn"], [stumbling("web"), stumbling("web")]);
    expect(await flagsIn(box)).toEqual(["paths=packages/api/src/**", `held paths=${WEB}`]);
    await box.ok(["review", "--reject", "all"]);
    await box.ok(["learn"], stumbling("web"));
    expect(await flagsIn(box)).toEqual(["paths=packages/api/src/**"]);
  });

  test("that was accepted widens by way of the next review", async () => {
    const box = await monorepo();
    await box.ok(["learn", "--review"], stumbling("api"));
    await box.ok(["review", "--accept", "all"]);
    await box.ok(["learn", "--review"], stumbling("web"));
    expect(await flagsIn(box)).toEqual([`paths=${API}`]);
    await box.ok(["review", "--accept", "all"]);
    expect(await flagsIn(box)).toEqual([`paths=${API},${WEB}`]);
  });

  test("from a habit is scoped and widened too", async () => {
    const box = await monorepo();
    const testing = (name) => runIn(name, ran("pnpm run test"));
    await box.ok(["learn"], ["api", "api", "api"].map(testing));
    expect(await flagsIn(box)).toEqual([`paths=${API}`]);
    await box.ok(["learn"], testing("web"));
    expect(await flagsIn(box)).toEqual([`paths=${API},${WEB}`]);
  });

  test("from a model is scoped, and cannot retire another package's bullet", async () => {
    const server = await modelServer({
      reflection: reflection([lesson("Never run the tests with `npm test`.", ERROR)]),
      curation: curation({ op: "remove", id: "a-1" }),
    });
    const other = `[a-1] paths=${WEB} :: Always run the tests with \`npm test\`.`;
    const box = (await monorepo(playbookOf(other))).at(".", server.env);
    await box.ok(["learn"], stumbling("api"));
    expect(server.of("curation")).toHaveLength(1);
    expect(await flagsIn(box)).toEqual([`paths=${WEB}`, `paths=${API}`]);
  });

  test.each([
    [["api", "api"], `paths=${API}`],
    [["api", "api", "web"], ""],
  ])("from runs in %j that are read together has %j", async (names, flags) => {
    const quotes = [{ from: "P1", quote: ERROR }];
    const lessons = [{ text: "Use pnpm to run the tests.", section: "Tool use", quotes }];
    const server = await modelServer({ reflection: { lessons } });
    const box = (await monorepo()).at(".", server.env);
    box.write("runs.jsonl", jsonLines(names.map((name) => stumbling(name))));
    await box.ok(["learn", "runs.jsonl", "--together"]);
    expect(await flagsIn(box)).toEqual([flags]);
  });
});

describe.concurrent("refine, with scopes", () => {
  const TEXT = "Run the migrations before the integration tests";
  const FULLER = `${TEXT}, with \`make migrate\` as the admin user`;
  const line = ([scope, text], at) => `[a-${at + 1}] ${scope && `paths=${scope} :: `}${text}.`;

  test.each([
    [[API, TEXT], [WEB, TEXT], [`paths=${API},${WEB}`]],
    [[API, TEXT], ["", TEXT], [""]],
    [["", FULLER], [WEB, TEXT], [""]],
    [
      [API, FULLER],
      [WEB, TEXT],
      [`paths=${API}`, `paths=${WEB}`],
    ],
    [
      [API, FULLER],
      ["", TEXT],
      [`paths=${API}`, ""],
    ],
  ])("makes of %j and %j: %j", async (first, second, flags) => {
    const box = await Sandbox.withPlaybook(playbookOf(...[first, second].map(line)));
    await box.ok(["refine"]);
    await box.ace(["review", "--accept", "all"]);
    expect(await flagsIn(box)).toEqual(flags);
  });

  test.each([
    [API, WEB, 0],
    ["*.py", "*.ts", 0],
    [API, "packages/**", 1],
    [API, "*.ts", 1],
    [API, "", 1],
  ])("finds between %j and %j %i opposites", async (one, other, found) => {
    const bullets = [
      [one, "Always squash the commits"],
      [other, "Never squash the commits"],
    ];
    const box = await Sandbox.withPlaybook(playbookOf(...bullets.map(line)));
    expect((await box.json(["refine"])).contradictions).toHaveLength(found);
  });
});
