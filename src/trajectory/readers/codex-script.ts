import { type AnyNode, parse } from "acorn";
import { isObject } from "../../text/json.js";

export interface ScriptCall {
  name: string;
  input: unknown;
}

/** The constants in reach. Undefined stands for a value that only running the script would give. */
type Scope = Map<string, unknown>;

const MOST_CHARS = 1_000_000;
const MOST_NODES = 50_000;
const MOST_CALLS = 100;

/**
 * The calls of `tools.*` in a script of Codex's code mode, in the order in which they are written.
 * The script is never run: only literals, constants and loops over them are followed. Null if the
 * script is too large, or is not JavaScript.
 */
export function callsInScript(source: string): ScriptCall[] | null {
  if (source.length > MOST_CHARS) return null;
  try {
    const script = new Script();
    const options = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
    script.visit(parse(source, { ecmaVersion: "latest", ...options }), new Map());
    return script.calls;
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) return null;
    throw error;
  }
}

class Script {
  readonly calls: ScriptCall[] = [];
  private work = 0;
  private chars = 0;

  visit(node: AnyNode, scope: Scope): void {
    this.spend(1);
    if (node.type === "VariableDeclaration") {
      for (const { id, init } of node.declarations) {
        if (init) this.visit(init, scope);
        // A variable may have changed by the time that it is used.
        bind(id, init && node.kind === "const" ? this.valueOf(init, scope) : undefined, scope);
      }
      return;
    }
    const { list, item, body } = loopIn(node) ?? {};
    const values = list && this.valueOf(list, scope);
    if (Array.isArray(values) && body) {
      for (const value of values) this.visit(body, bind(item, value, this.within(scope)));
      return;
    }
    const opensScope = "params" in node || /^(?:Block|For\w*)Statement$/.test(node.type);
    const inner = opensScope ? this.within(scope) : scope;
    if ("params" in node) for (const param of node.params) bind(param, undefined, inner);
    for (const child of childrenOf(node)) this.visit(child, inner);
    if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return;
    const { object, property, computed } = node.callee;
    if (object.type !== "Identifier" || object.name !== "tools") return;
    const name = this.keyOf(property, computed, scope);
    const [argument] = node.arguments;
    const input = argument ? this.valueOf(argument, scope) : {};
    if (this.calls.push({ name: name ?? "", input }) > MOST_CALLS)
      throw new RangeError("The script makes too many calls.");
  }

  private valueOf(node: AnyNode, scope: Scope): unknown {
    this.spend(1);
    switch (node.type) {
      case "Literal":
        return "regex" in node || "bigint" in node ? undefined : node.value;
      case "Identifier":
        return this.used(scope.get(node.name));
      case "ArrayExpression":
        return node.elements.some((element) => element?.type === "SpreadElement")
          ? undefined
          : node.elements.map((element) => element && this.valueOf(element, scope));
      case "ObjectExpression":
        return Object.fromEntries(
          node.properties.flatMap((field) =>
            field.type === "Property"
              ? [[this.keyOf(field.key, field.computed, scope), this.valueOf(field.value, scope)]]
              : [],
          ),
        );
      case "MemberExpression": {
        const key = this.keyOf(node.property, node.computed, scope);
        return fieldOf(this.valueOf(node.object, scope), key);
      }
      case "TemplateLiteral":
        return joined(
          node.quasis.flatMap(({ value }, at) => {
            const expression = node.expressions[at];
            return [value.cooked, expression ? this.valueOf(expression, scope) : ""];
          }),
        );
      case "TaggedTemplateExpression": {
        const { tag, quasi } = node;
        const isRaw =
          tag.type === "MemberExpression" && this.keyOf(tag.property, false, scope) === "raw";
        return isRaw && quasi.expressions.length === 0 ? quasi.quasis[0]?.value.raw : undefined;
      }
      case "BinaryExpression": {
        const sides = [node.left, node.right].map((side) => this.valueOf(side, scope));
        const isText = node.operator === "+" && sides.some((side) => typeof side === "string");
        return isText ? joined(sides) : undefined;
      }
      default:
        return undefined;
    }
  }

  private keyOf(key: AnyNode, computed: boolean, scope: Scope): string | undefined {
    return joined([key.type === "Identifier" && !computed ? key.name : this.valueOf(key, scope)]);
  }

  private within(scope: Scope): Scope {
    this.spend(scope.size / 10);
    return new Map(scope);
  }

  /** Constants that are built from each other can double in size on every line. */
  private used(value: unknown): unknown {
    this.chars += JSON.stringify(value)?.length ?? 0;
    if (this.chars > 4 * MOST_CHARS) throw new RangeError("The script's values are too large.");
    return value;
  }

  private spend(work: number): void {
    this.work += work;
    if (this.work > MOST_NODES) throw new RangeError("The script is too long to follow.");
  }
}

/** `for (const item of list) body`, or `list.map((item) => body)`. */
function loopIn(node: AnyNode): { list: AnyNode; item?: AnyNode; body: AnyNode } | undefined {
  if (node.type === "ForOfStatement" && node.left.type === "VariableDeclaration")
    return { list: node.right, item: node.left.declarations[0]?.id, body: node.body };
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const { object, property } = node.callee;
  const [each] = node.arguments;
  const isLoop = property.type === "Identifier" && /^(?:map|forEach)$/.test(property.name);
  if (!isLoop || !each || !("params" in each) || makesCalls(object)) return undefined;
  return { list: object, item: each.params[0], body: each.body };
}

function makesCalls(node: AnyNode): boolean {
  return node.type === "CallExpression" || childrenOf(node).some(makesCalls);
}

function bind(pattern: AnyNode | null | undefined, value: unknown, scope: Scope): Scope {
  if (pattern?.type === "Identifier") scope.set(pattern.name, value);
  else if (pattern?.type === "ArrayPattern")
    for (const [at, each] of pattern.elements.entries()) bind(each, fieldOf(value, `${at}`), scope);
  else if (pattern?.type === "ObjectPattern")
    for (const field of pattern.properties)
      if (field.type === "Property" && field.key.type === "Identifier")
        bind(field.value, fieldOf(value, field.key.name), scope);
  return scope;
}

function fieldOf(value: unknown, key: string | undefined): unknown {
  const hasFields = isObject(value) || Array.isArray(value);
  return hasFields ? Object.getOwnPropertyDescriptor(value, key ?? "")?.value : undefined;
}

function joined(parts: readonly unknown[]): string | undefined {
  const isKnown = parts.every((part) => typeof part === "string" || typeof part === "number");
  return isKnown ? parts.join("") : undefined;
}

function childrenOf(node: AnyNode): AnyNode[] {
  const fields: unknown[] = Object.values(node).flat();
  return fields.filter((field): field is AnyNode => isObject(field) && "type" in field);
}
