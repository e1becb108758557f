// The demo's scripted agent as a program of its own, for `train` and `eval`.
import { readFileSync } from "node:fs";
import { attempt } from "./attempt.js";

const playbook = readFileSync(process.env.ACE_PLAYBOOK_FILE ?? "", "utf8");
process.stdout.write(JSON.stringify(attempt(JSON.parse(readFileSync(0, "utf8")), playbook)));
