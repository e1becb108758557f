// Loaded into ace with --require. It names each step that writes, as in `renameSync 3`, and at the
// one in TRIP_AT it kills ace or fills the disk.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const { TRIP_AT, TRIP_WITH = "SIGKILL", TRIP_LOG } = process.env;
const log = TRIP_LOG && fs.openSync(TRIP_LOG, "w");
const CAN_BE_ENTERED = ["update-ref", "fetch", "push", "read-tree"];
const WRITES = [...CAN_BE_ENTERED, "update-index", "gc"];
const counts = {};
let isFull = false;
let isNested = false;

function reaches(kind) {
  counts[kind] = (counts[kind] ?? 0) + 1;
  const name = `${kind} ${counts[kind]}`;
  if (log) fs.writeSync(log, `${name}\n`);
  return name === TRIP_AT;
}

function step(kind, needsSpace) {
  const isDue = reaches(kind);
  if (isDue && TRIP_WITH === "SIGKILL") process.kill(process.pid, "SIGKILL");
  isFull ||= isDue;
  if (!isFull || !needsSpace) return;
  const facts = { code: "ENOSPC", syscall: "write" };
  throw Object.assign(new Error("ENOSPC: no space left on device, write"), facts);
}

function watch(owner, name, needsSpace) {
  const real = owner[name];
  owner[name] = (...args) => {
    if (isNested || (name === "rmSync" && !fs.existsSync(args[0]))) return real(...args);
    step(name, needsSpace);
    isNested = true;
    try {
      return real(...args);
    } finally {
      isNested = false;
    }
  };
}

for (const name of ["renameSync", "linkSync", "rmSync"]) watch(fs, name, false);
for (const name of ["writeFileSync", "appendFileSync"]) watch(fs, name, true);
watch(fs.promises, "rename", true);

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const verb = args.includes("--local") ? "config" : args.find((arg) => WRITES.includes(arg));
  if (verb) step(`git ${verb}`, false);
  // The repository's hook or filter then kills both git and ace, while git holds its locks.
  const isDoomed =
    CAN_BE_ENTERED.includes(verb) && reaches(`inside git ${verb}`) && TRIP_WITH === "SIGKILL";
  const env = { ...options.env, ...(isDoomed && { DOOMED: String(process.pid) }) };
  return spawn(program, args, { ...options, env });
};
require("node:module").syncBuiltinESMExports();
