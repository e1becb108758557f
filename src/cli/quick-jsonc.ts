import { CONFIG_FILE } from "../config/file.js";
import { parseJsonc } from "../config/jsonc.js";
import { isAceError } from "../errors.js";

/** For a quick render whose config has comments. Undefined leaves the error to the whole program. */
export function quickJsonc(text: string): unknown {
  try {
    return parseJsonc(text, CONFIG_FILE);
  } catch (error) {
    if (!isAceError(error, "bad-config")) throw error;
    return undefined;
  }
}
