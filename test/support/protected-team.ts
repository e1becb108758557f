import { chmodSync } from "node:fs";
import { team } from "./team.js";

const LEARN = "ace/learn/default";

/** A team whose main takes a push from the forge alone. */
export async function protectedTeam(playbook) {
  const found = await team(playbook);
  const { remote, member } = found;
  remote.write("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ] || [ -n "$FORGE" ]\n');
  chmodSync(remote.path("hooks/update"), 0o755);
  const forge = member("forge").at(".", { FORGE: "1" });
  const merge = (how) => {
    forge.git("fetch", "-q");
    const branch = `origin/${LEARN}`;
    if (how === "merge") forge.git("merge", "-q", "--no-ff", "--no-edit", branch);
    else if (how === "rebase") forge.git("cherry-pick", `HEAD..${branch}`);
    else {
      forge.git("merge", "-q", "--squash", branch);
      const { title, body } = found.requests()[0];
      forge.git("commit", "-qm", how === "squash" ? `${title}\n\n${body}` : title);
    }
    forge.git("push", "-q", "origin", "main", `:${LEARN}`);
  };
  const onMain = async (...args) => {
    await forge.ok(args);
    forge.git("push", "-q");
  };
  return { ...found, forge, merge, onMain };
}
