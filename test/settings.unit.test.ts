import { expect, test } from "vitest";
import { checkOptions } from "../src/integrations/library/options.js";
import { contextOf, warnOfUnusedKey } from "../src/workflows/context.js";
import { flagsIn, modelName, resolveSettings } from "../src/workflows/settings.js";

const SERVER = { OPENAI_BASE_URL: "http://127.0.0.1:1/v1" };
const reflector = (...given) => modelName(resolveSettings(...given).models.reflector);

test("a flag comes before the environment, that before the config, and that before the default", () => {
  const [config, env] = [{ model: "config" }, { ...SERVER, ACE_MODEL: "variable" }];
  expect(reflector(config, { model: "flag", reflectorModel: "role" }, env)).toBe("role");
  expect(reflector(config, { model: "flag" }, env)).toBe("flag");
  expect(reflector(config, {}, env)).toBe("variable");
  expect(reflector(config, {}, SERVER)).toBe("config");
  expect(reflector({}, {}, SERVER)).toBe("none");
  expect(resolveSettings({ margin: 5 }, { margin: 3 }).margin).toBe(3);
  expect(resolveSettings({ margin: 5 }).margin).toBe(5);
  expect(resolveSettings({}).margin).toBe(2);
});

test("a config alone names no model and no embedder", () => {
  const settings = resolveSettings({ model: "theirs", embeddingModel: "theirs" });
  expect(settings.models.reflector).toBe(null);
  expect(settings.embeddingModel).toBe(undefined);
});

test("a command plays each role that has no model of its own", () => {
  const { models } = resolveSettings({}, { modelCommand: "cat", curatorModel: "none" });
  expect(models.reflector).toEqual({ backend: "command", which: "cat" });
  expect(models.curator).toBe(null);
});

test("an agent is given only the models that a flag names", () => {
  const config = { model: "theirs", embeddingModel: "theirs", concurrency: 64 };
  const flags = { via: "claude", curatorModel: "haiku", generatorModel: "none" };
  const settings = resolveSettings(config, flags, { ...SERVER, ACE_MODEL: "variable" });
  expect(settings.models.reflector).toEqual({ backend: "agent", which: { agent: "claude" } });
  expect(settings.models.curator.which.model).toBe("haiku");
  expect(settings.models.generator).toBe(null);
  expect(settings.embeddingModel).toBe(undefined);
  expect(settings.concurrency).toBe(4);
  expect(settings.modelSeconds).toBe(300);
});

test("sessions go to review, and are read together unless a flag says otherwise", () => {
  expect(flagsIn({ sessions: true })).toEqual({ sessions: true, review: true });
  expect(resolveSettings({}).together).toBe(false);
  expect(resolveSettings({}, flagsIn({ together: true })).together).toBe(true);
  expect(resolveSettings({}, flagsIn({ sessions: true })).together).toBe(true);
  expect(resolveSettings({}, flagsIn({ sessions: true, together: false })).together).toBe(false);
});

test("a model in the config is not enough for sessions, and one line says so", () => {
  const config = { model: "theirs", curatorModel: "theirs", embeddingModel: "theirs" };
  const opened = (flags, more = {}) => {
    const warnings = [];
    const env = { ...SERVER, OPENAI_API_KEY: "set", ...more };
    const context = contextOf(
      { config, warn: (line) => warnings.push(line) },
      { flags: { sessions: true, ...flags }, cwd: ".", env },
    );
    warnOfUnusedKey(context);
    return { warnings, ...context.settings };
  };
  expect(opened({}).models).toEqual({ reflector: null, curator: null, generator: null });
  expect(opened({}).embeddingModel).toBe(undefined);
  expect(opened({}).warnings).toEqual([expect.stringContaining("--sessions does not use it")]);
  expect(opened({ model: "mine" }).warnings).toEqual([]);
  expect(modelName(opened({}, { ACE_MODEL: "mine" }).models.curator)).toBe("mine");
});

test("flags leave out other arguments, since the queue stores them", () => {
  expect(flagsIn({ pr: true, model: undefined, feedback: "Private." })).toEqual({
    pr: true,
    review: true,
  });
});

test.each([
  ["train", { batch: 0 }, /^batch: /],
  ["learn", { outcome: "good" }, /^outcome: /],
  ["learn", { review: "yes" }, /^review: /],
  ["eval", { score: "fuzzy" }, /^score: expected exact, numeric, contains or a function/],
  ["read", { minConfidence: 2 }, /^minConfidence: /],
])("the library's %s names the option in %j", (method, options, message) => {
  expect(() => checkOptions(method, options)).toThrow(message);
});

test("the library takes null for an option that is not set", () => {
  expect(checkOptions("train", { batch: null, epochs: 2 })).toEqual({ epochs: 2 });
});
