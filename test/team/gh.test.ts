import { chmodSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { githubServer, HOST } from "../support/github-server.js";
import { needs } from "../support/programs.js";
import { teaching } from "../support/runs.js";
import { team } from "../support/team.js";

const [APPLES, BRIDGES] = ["apples", "bridges"].map((word) => `Always count ${word} twice.`);

/** A clone with the real `gh`. Its `ssh` knows one alias, and leads every host to the bare remote. */
async function withRealGh(context, url = `git@${HOST}:team/app.git`) {
  const gh = needs(context, "gh");
  const { remote, member } = await team(undefined, { gh: false });
  const box = member("one");
  symlinkSync(gh, box.path("../bin/gh"));
  box.write(
    "../bin/ssh",
    `#!/bin/sh
for last; do :; done
case "$1 $last" in
  "-G work") echo "hostname ${HOST}" ;;
  -G*) echo "hostname $last" ;;
  *) command=\${last%% *}; exec git "\${command#git-}" '${remote.dir}' ;;
esac
`,
  );
  chmodSync(box.path("../bin/ssh"), 0o755);
  box.git("remote", "set-url", "origin", url);
  const github = await githubServer(box, context);
  return { box: box.at(".", github.env), github };
}

async function learnsTwice(box) {
  return [
    await box.ok(["learn", "--pr"], teaching(APPLES)),
    await box.ok(["learn", "--pr"], teaching(BRIDGES)),
  ];
}

const BOTH = { path: "team/app", baseRefName: "main", title: expect.stringContaining("2 added") };

test("a gh that is not logged in does not matter to a remote that is a folder", async () => {
  const box = (await team(undefined, { gh: false })).member("one");
  box.write("../bin/gh", "#!/bin/sh\nexit 4\n");
  chmodSync(box.path("../bin/gh"), 0o755);
  expect(await box.ok(["learn", "--pr"], teaching(APPLES))).toContain("Pushed ace/learn/default");
});

describe.concurrent("with the real gh", () => {
  test("a request is opened and updated, though GitHub refuses classic projects", async (context) => {
    const { box, github } = await withRealGh(context);
    const [first, second] = await learnsTwice(box);
    expect(first).toMatch(/Opened a pull request .*team\/app\/pull\/1/);
    expect(second).toMatch(/is up to date: .*team\/app\/pull\/1/);
    expect(github.requests).toMatchObject([{ ...BOTH, body: expect.stringContaining(BRIDGES) }]);
    expect(github.strays).toEqual([]);
  });

  test("the request goes where the branch went, and not to a remote named upstream", async (context) => {
    const { box, github } = await withRealGh(context);
    box.git("remote", "add", "upstream", `git@${HOST}:parent/app.git`);
    box.git("config", "remote.upstream.gh-resolved", "base");
    await learnsTwice(box);
    expect(github.requests).toMatchObject([BOTH]);
  });

  test.for([
    ["an alias in ssh's config", "git@work:team/app.git", []],
    ["a port", `ssh://git@${HOST}:2222/team/app`, []],
    ["a short name", "hub:team/app", [`url.git@${HOST}:.insteadOf`, "hub:"]],
    ["a push URL", `git@${HOST}:mirror/app`, ["remote.origin.pushurl", `git@${HOST}:team/app`]],
    ["the repository's old name", `git@${HOST}:team/old.git`, []],
  ])("a remote with %s is found", async ([, url, setting], context) => {
    const { box, github } = await withRealGh(context, url);
    github.renamed["team/old"] = "team/app";
    if (setting.length > 0) box.git("config", ...setting);
    await learnsTwice(box);
    expect(github.requests).toMatchObject([BOTH]);
    expect(new Set(github.calls.map(({ host }) => host))).toEqual(new Set([HOST]));
  });

  test("an enterprise's token goes only to GH_HOST", async (context) => {
    const { box, github } = await withRealGh(context, "git@other.test:team/app.git");
    const withToken = (host) => box.at(".", { GH_ENTERPRISE_TOKEN: "for-one", GH_HOST: host });
    expect((await withToken(HOST).ace(["learn", "--pr"], teaching(APPLES))).status).toBe(1);
    expect(JSON.stringify(github.calls)).not.toContain("for-one");
    await withToken("other.test").ok(["sync", "--pr"]);
    expect(github.calls.at(-1)).toEqual({ host: "other.test", authorization: "token for-one" });
  });

  test("a refusal is shown, with the page on which to open the request", async (context) => {
    const { box, github } = await withRealGh(context);
    github.refusal = "Actions may not create pull requests";
    const { status, stderr } = await box.ace(["learn", "--pr"], teaching(APPLES));
    expect(status).toBe(1);
    expect(stderr).toMatch(/may not create.*github\.test\/team\/app\/compare\/main/);
  });
});
