import type { Location } from "../../store/location.js";
import { shellWord } from "../../system/own-paths.js";

/** What a command needs, after a space, to work on this playbook. */
export function playbookFlag({ name }: Pick<Location, "name">): string {
  return name === "default" ? "" : ` -p ${shellWord(name)}`;
}
