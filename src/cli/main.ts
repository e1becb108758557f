import { note, reportFailure, warn, watchOutput } from "./output.js";
import { describeLeftOut, plainRenderArguments } from "./render-arguments.js";

watchOutput();

try {
  const args = process.argv.slice(2);
  // `render` and hooks run before every prompt, and yargs would take longer than the job itself.
  const render = plainRenderArguments(args);
  if (render) {
    const { playbookForAgent } = await import("../workflows/render.js");
    const open = { ...render, cwd: process.cwd(), env: process.env, warn };
    const { text, leftOut } = await playbookForAgent(open, render);
    process.stdout.write(text);
    if (leftOut > 0) note(describeLeftOut(leftOut));
    else if (text === "" && process.stdout.isTTY) note("The playbook has nothing to render yet.");
  } else if (args[0] === "hook" && args[1] === "run" && !args.includes("--help"))
    await (await import("./hook-run.js")).answerHook(args.slice(2));
  // So does the merge driver, once for each commit of a rebase.
  else if (args[0] === "merge-driver" && args.length === 5)
    await (await import("./merge-driver.js")).runMergeDriver(args.slice(1));
  else await (await import("./program.js")).runProgram(args);
} catch (error) {
  reportFailure(error);
}
