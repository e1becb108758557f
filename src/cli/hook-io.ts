import { fstatSync, readSync, writeSync } from "node:fs";
import { parseArgs } from "node:util";
import { isSystemError } from "../errors.js";
import { AFTER_CLEAR } from "../integrations/hooks/agents.js";
import type { HookCall } from "../integrations/hooks/event.js";
import { parseIfJson } from "../text/json.js";

const INPUT_MS = 2000;
const FIRST_READ_BYTES = 256 * 1024;

/** From the arguments after `hook run`, and the event on standard input. */
export async function readHookCall(args: readonly string[]): Promise<HookCall> {
  const options = { playbook: { type: "string", short: "p" } } as const;
  const { values, positionals } = parseArgs({ args: [...args], options, strict: false });
  return {
    agent: positionals[0],
    playbook: typeof values.playbook === "string" ? values.playbook : undefined,
    afterClear: values[AFTER_CLEAR] === true,
    event: await readEvent(),
    cwd: process.cwd(),
    env: process.env,
  };
}

/** Making `process.stdin` is slow, and one read nearly always brings the whole event. */
async function readEvent(): Promise<unknown> {
  const buffer = Buffer.allocUnsafe(FIRST_READ_BYTES);
  const read = () => (fstatSync(0).isCharacterDevice() ? 0 : readSync(0, buffer));
  const first = buffer.subarray(0, bytesMoved(read));
  return eventIn([first]) ?? readRest([first]);
}

/** An agent may leave the pipe open after its one object. */
function readRest(chunks: Buffer[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const end = (): void => resolve(eventIn(chunks));
    setTimeout(end, INPUT_MS);
    process.stdin.on("error", reject).on("end", end);
    process.stdin.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      const mayBeWhole = /\}\s*$/.test(chunk.subarray(-20).toString());
      const event = mayBeWhole ? eventIn(chunks) : undefined;
      if (event !== undefined) resolve(event);
    });
  });
}

function eventIn(chunks: readonly Buffer[]): unknown {
  return parseIfJson(
    Buffer.concat(chunks)
      .toString()
      .replace(/^\ufeff/, ""),
  );
}

/** Prints one object and exits with 0, since any other status can block the agent. */
export async function sendReply(reply: object): Promise<never> {
  const bytes = Buffer.from(`${JSON.stringify(reply)}\n`);
  const rest = bytes.subarray(bytesMoved(() => writeSync(1, bytes)));
  if (rest.length > 0)
    // An agent that has stopped listening needs no reply.
    await new Promise((resolve) => process.stdout.on("error", resolve).write(rest, resolve));
  process.exit(0);
}

/** None if the pipe is not ready, or has a fault. The stream that takes over deals with both. */
function bytesMoved(move: () => number): number {
  try {
    return move();
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return 0;
  }
}
