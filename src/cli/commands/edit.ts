import { AceError } from "../../errors.js";
import { bareId } from "../../playbook/bullet.js";
import type { EditReport, EditRequest } from "../../workflows/edit.js";
import { command, flag, storeFor, text, texts, WRITES } from "../command.js";
import { CHANGE, listsIn } from "../options.js";
import { note, printReport } from "../output.js";

export const editCommand = command({
  usage: "edit <id>",
  summary: "Change a bullet, and keep its id and its votes",
  examples: {
    "ace edit mis-48213907": "Reword it in $VISUAL or $EDITOR",
    "ace edit mis-48213907 --text 'Run `pnpm test`.' --pr": "Reword it, in a pull request",
    "ace edit mis-48213907 --paths 'packages/api/**' --no-pin": "Scope it, and unpin it",
  },
  positionals: { id: { type: "string", demandOption: true, describe: "A bullet's id" } },
  options: {
    ...WRITES,
    text: text("The new text"),
    section: text("A section's name or prefix; a new name makes one"),
    tag: texts("Its new tags; repeat it, or use commas. '' clears them"),
    paths: texts("Its new scope, as globs from the repository's root. '' clears it"),
    pin: flag("Always render it, and keep ace from changing it. --no-pin undoes that"),
    ...CHANGE,
  },
  async run(args) {
    const { text, section, tag, paths, pin } = args;
    // yargs reads --no-text as false.
    if ([text, section].some((each) => typeof each === "boolean"))
      throw new AceError(
        "usage",
        "A bullet needs its text and a section. Give --text or --section a value.",
      );
    const { edit } = await import("../../workflows/edit.js");
    const store = await storeFor(args);
    const change = (more?: EditRequest): Promise<EditReport> =>
      edit(store, bareId(args.id), { ...args, ...listsIn(args), cwd: process.cwd(), ...more });
    const isGiven = [text, section, tag, paths, pin].some((each) => each !== undefined);
    const report = await (isGiven ? change() : inEditor(change));
    printReport(args, report, (await import("../views/edit.js")).describeBulletEdit);
  },
});

async function inEditor(change: (more: EditRequest) => Promise<EditReport>): Promise<EditReport> {
  const { chooseEditor, EditedText } = await import("../editor.js");
  const editor = chooseEditor();
  if (!editor)
    throw new AceError(
      "usage",
      "There is no terminal, and neither $VISUAL nor $EDITOR names an editor. Give the change with --text, --section, --tag, --paths, --pin or --no-pin.",
    );
  const draft = new EditedText(editor);
  try {
    const report = await change({ reword: async (text) => draft.edit(text) });
    draft.discard();
    return report;
  } catch (error) {
    const file = draft.typedFile();
    if (file) note(`What you typed is kept in ${file}`);
    else draft.discard();
    throw error;
  }
}
