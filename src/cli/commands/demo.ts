import { command, flag, text } from "../command.js";

export const demoCommand = command({
  usage: "demo",
  summary: "Show the whole loop in a scratch repository",
  examples: {
    "ace demo --keep": "Keep the repository, to look around in",
    "ace demo --html demo.html": "Also train a scripted agent, and chart the result",
  },
  options: {
    keep: flag("Do not delete the repository afterwards"),
    html: text("Add a before and after, and write its report here"),
  },
  async run({ keep, html }) {
    await (await import("../demo/tour.js")).tour({ keep, page: html });
  },
});
