import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { builtFile } from "../../system/own-paths.js";
import { report } from "../../workflows/report.js";
import { warn } from "../output.js";
import { writePage } from "../views/report.js";
import { parcelTasks } from "./parcels.js";
import { type RunCommand, say } from "./stage.js";

const NOTICE =
  "The agent in this demo is scripted, and its tool and tasks are made up. The rules, the store and the renderer are the real ones, and every score was measured in this run. It shows the loop at work, and not how much a model would gain.";

export async function beforeAndAfter(run: RunCommand, folder: string, page: string): Promise<void> {
  const agent = pathToFileURL(builtFile("demo-agent.js"));
  writeFileSync(join(folder, "agent.mjs"), `import ${JSON.stringify(agent.href)};\n`);
  writeFileSync(join(folder, "train.jsonl"), parcelTasks(0, 12));
  writeFileSync(join(folder, "held-out.jsonl"), parcelTasks(12, 16));
  const common = ["-p", "courier", "--agent", "node agent.mjs"];
  const training = ["train", "train.jsonl", ...common, "--val", "held-out.jsonl"];
  say(
    "With tasks that have answers, a whole playbook can be scored. The parcel tool has four quirks.",
  );
  await run("ace", [...training, "--baseline", "none"]);
  say("Now it trains. The rules read the tool's errors, and each lesson must pass the gate.");
  await run("ace", [...training, "--gate", "--val-every", "1"]);
  say("One quirk gives a wrong price and no error, so the rules could not learn it.");
  await run("ace", ["eval", "held-out.jsonl", ...common]);
  writePage(page, await report({ cwd: folder, playbook: "courier", warn }), NOTICE);
}
