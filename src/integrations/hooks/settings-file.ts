import { applyEdits, type JSONPath, modify } from "jsonc-parser";
import { parseJsonc } from "../../config/jsonc.js";
import { AceError } from "../../errors.js";
import { asObject, asObjects, isObject } from "../../text/json.js";

interface HookEntry {
  type: "command";
  command: string;
  timeout: number;
}

/** An agent's settings. Each edit changes its own lines, so comments and layout stay. */
export class SettingsFile {
  private readonly bom: string;
  private text: string;

  constructor(
    text: string,
    private readonly name: string,
    events: readonly string[],
  ) {
    this.bom = text.startsWith("\ufeff") ? "\ufeff" : "";
    this.text = text.slice(this.bom.length).trim() ? text.slice(this.bom.length) : "{}\n";
    const value = parseJsonc(this.text, name);
    const { hooks = {} } = asObject(value);
    if (
      !isObject(value) ||
      !isObject(hooks) ||
      events.some((event) => hooks[event] !== undefined && !Array.isArray(hooks[event]))
    ) {
      throw new AceError(
        "bad-config",
        `${name} does not have the shape of settings. Mend it first.`,
      );
    }
  }

  toString(): string {
    return this.bom + this.text;
  }

  isEmpty(): boolean {
    return /^\s*\{\s*\}\s*$/.test(this.text);
  }

  /** The places of the hooks whose command passes. */
  find(isOurs: (command: string) => boolean): JSONPath[] {
    return Object.entries(asObject(this.at(["hooks"]))).flatMap(([event, groups]) =>
      [groups]
        .flat()
        .flatMap((group, at) =>
          [asObject(group).hooks]
            .flat()
            .flatMap((hook, place) =>
              isOurs(String(asObject(hook).command)) ? [["hooks", event, at, "hooks", place]] : [],
            ),
        ),
    );
  }

  has(event: string, isOurs: (command: string) => boolean): boolean {
    return this.find(isOurs).some((path) => path[1] === event);
  }

  /** A hook that is there keeps its other settings, since one that changed must be trusted again. */
  put(
    event: string,
    hook: HookEntry,
    isOurs: (command: string) => boolean,
    matcher?: string,
  ): void {
    const place = this.find(isOurs).find((path) => path[1] === event);
    if (!place) {
      const at = asObjects(this.at(["hooks", event])).length > 0 ? -1 : 0;
      this.set(["hooks", event, at], { ...(matcher && { matcher }), hooks: [hook] });
    } else if (this.at([...place, "command"]) !== hook.command)
      this.set([...place, "command"], hook.command);
  }

  /** Takes the hooks out, and each list or object that they alone were in. */
  remove(isOurs: (command: string) => boolean): void {
    for (const path of this.find(isOurs).reverse()) {
      const isAlone = (length: number): boolean =>
        Object.keys(this.at(path.slice(0, length)) ?? {}).length === 1;
      const length = !isAlone(4) ? 5 : !isAlone(2) ? 3 : !isAlone(1) ? 2 : 1;
      this.set(path.slice(0, length), undefined);
    }
  }

  private at(path: JSONPath): unknown {
    return path.reduce<unknown>(
      (value, key) => (value as Record<string, unknown> | undefined)?.[key],
      parseJsonc(this.text, this.name),
    );
  }

  private set(path: JSONPath, value: unknown): void {
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
    const formattingOptions = {
      insertSpaces: indent[0] === " ",
      tabSize: indent.length,
      eol: this.text.includes("\r\n") ? "\r\n" : "\n",
    };
    this.text = applyEdits(this.text, modify(this.text, path, value, { formattingOptions }));
  }
}
