import { authorityIn, isPowerful } from "../authority.js";
import type { CheckKind, ObservedRun, SeenCommand, SeenRequest } from "../observe/observation.js";
import { isFlag } from "../rules/shell.js";
import { asSentence } from "../rules/wording.js";
import { type PatternLesson, patternLesson } from "./pattern-lesson.js";
import { byValue, independent, type Pattern, runsOf } from "./patterns.js";

// A command or a request proves nothing by itself, as a failure does, so it must be a habit.
const RUNS_FOR_A_HABIT = 3;
const SHARE_FOR_A_HABIT = 0.1;
const SHARE_FOR_A_NEED = 0.8;

const OPENINGS: Record<CheckKind, string> = {
  test: "Run the tests with",
  lint: "Lint with",
  types: "Check types with",
  build: "Build with",
  format: "Format with",
};

/** The one command that this project uses for a kind of check. */
export function commandLesson(
  { key, sightings }: Pattern<SeenCommand>,
  runs: readonly ObservedRun[],
): PatternLesson | undefined {
  const checking = runs.filter((run) => run.observations.some(({ kind }) => kind === "command"));
  const habits = byValue(sightings, ({ command }) => command).filter(([, some]) => {
    const own = runsOf(some);
    // One that never passes may be one that cannot work.
    if (some.filter(({ observation }) => !observation.hasFaults).length < 2) return false;
    return (
      independent(own) >= RUNS_FOR_A_HABIT && own.length >= SHARE_FOR_A_HABIT * checking.length
    );
  });
  const [[, most = []] = []] = habits;
  const common = habits.filter(([, some]) => 3 * runsOf(some).length >= runsOf(most).length);
  // A project's own task comes before the tool that it runs, and the whole project before a part.
  const [, chosen = most] =
    common.find(([, [first]]) => first?.observation.isTask) ??
    common.find(([command]) => !command.endsWith("<path>")) ??
    [];
  const example = chosen.at(-1);
  if (!example) return undefined;
  const { check, command, isTask } = example.observation;
  // Any agent knows a language's own way to build and to format.
  if (!isTask && (check === "build" || check === "format")) return undefined;
  // `test:e2e` is not "the tests", and `docs:build` is not "the build".
  if (isTask && check !== "types" && /\w[:_-]\w+$/.test(command.split(" ").at(-1) ?? ""))
    return undefined;
  const needed = byValue(chosen, ({ extras }) => extras)
    .filter(([, some]) => some.length >= SHARE_FOR_A_NEED * chosen.length)
    .map(([extra]) => extra);
  // Without it the command may not work, and with it the command may loosen the check.
  if (needed.some((extra) => isPowerful(extra) || extra.includes("<"))) return undefined;
  const [settings, flags] = [false, true].map((is) => needed.filter((each) => isFlag(each) === is));
  const advises = command.replace(" <path>", "");
  const whole = [settings, advises, flags, advises === command ? [] : "<path>"].flat().join(" ");
  const text = `${OPENINGS[check]} \`${whole}\`.`;
  const lesson = { text, section: "Workflow", evidence: whole, advises };
  return patternLesson(key, chosen, example, lesson);
}

export function requestLesson({ key, sightings }: Pattern<SeenRequest>): PatternLesson | undefined {
  const [[words = "", alike = []] = []] = byValue(sightings, ({ text }) => text.toLowerCase());
  const example = alike.at(-1);
  if (!example || independent(runsOf(sightings)) < RUNS_FOR_A_HABIT) return undefined;
  const text = asSentence(`${words} for each piece of work, as the user keeps asking`);
  const lesson = { text, section: "Workflow", evidence: example.observation.text };
  const advises = words.replace(/^\S+ (?:an? |(?:it )?(?:on|in|into) (?:an? )?)?/, "");
  return authorityIn(text)
    ? undefined
    : patternLesson(key, sightings, example, { ...lesson, advises });
}
