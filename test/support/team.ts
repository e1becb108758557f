import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { Sandbox } from "./sandbox.js";

// Keeps one repository's pull requests in a file, and knows the three commands that ace uses.
const GH = `#!${process.execPath}
const fs = require("node:fs");
const [command, verb, ...args] = process.argv.slice(2);
const file = __dirname + "/requests.json";
const requests = JSON.parse(fs.readFileSync(file, "utf8"));
const option = (name) => args[args.indexOf("--" + name) + 1];
const open = requests.filter(({ head }) => head === option("head"));
if (verb === "list") console.log(JSON.stringify(open));
else if (command === "api") {
  Object.assign(requests[verb.split("/").at(-1) - 1], JSON.parse(fs.readFileSync(0, "utf8")));
  fs.writeFileSync(file, JSON.stringify(requests));
} else if (open.length > 0) {
  console.error("a pull request already exists");
  process.exit(1);
} else {
  const number = requests.length + 1;
  const url = "https://forge.example/pull/" + number;
  const [head, base, title] = ["head", "base", "title"].map(option);
  requests.push({ number, url, head, base, title, body: fs.readFileSync(0, "utf8") });
  fs.writeFileSync(file, JSON.stringify(requests));
  console.log(url);
}
`;

/**
 * A bare remote with a playbook, and clones of it whose PATH has only git, sh and a stand-in gh.
 */
export async function team(playbook?, { gh = true } = {}) {
  const seed = await Sandbox.withPlaybook(playbook);
  const remote = seed.clone("remote.git", "--bare");
  mkdirSync(seed.path("../bin"));
  for (const program of ["git", "sh"]) {
    const { stdout } = await seed.start("sh", ["-c", `command -v ${program}`]).done;
    symlinkSync(stdout.trim(), seed.path(`../bin/${program}`));
  }
  if (gh) {
    seed.write("../bin/requests.json", "[]");
    seed.write("../bin/gh", GH);
    chmodSync(seed.path("../bin/gh"), 0o755);
  }
  return {
    remote,
    member: (name, ...args) => remote.clone(name, ...args).at(".", { PATH: seed.path("../bin") }),
    requests: () => JSON.parse(seed.read("../bin/requests.json")),
  };
}
