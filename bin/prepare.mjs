// For a global install from Git, npm hands `--global` on to its own install in the clone, and so
// runs `prepare` with none of the build's tools there.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const HERE = "--global=false --location=project --prefix=.";

if (!existsSync("node_modules/esbuild")) {
  const command = `npm ci --include=dev --ignore-scripts --no-dry-run ${HERE}`;
  process.exitCode = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] }).status ?? 1;
}
