import { readdirSync } from "node:fs";

/** The runs that the run record has been given, in that order. */
export function recorded(box) {
  if (!box.has(".git/ace/runs")) return [];
  return readdirSync(box.path(".git/ace/runs"))
    .flatMap((file) => box.read(`.git/ace/runs/${file}`).split("\n").filter(Boolean))
    .flatMap((line) => JSON.parse(line).run ?? []);
}
