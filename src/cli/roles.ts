import { loadConfig } from "../config/load.js";
import { locatePlaybook } from "../store/location.js";
import type { StoreOptions } from "../store/store.js";
import type { ModelChoice } from "../workflows/model-choice.js";
import { Models } from "../workflows/models.js";
import { note } from "./output.js";

/** A server says who will see the logs before it takes any. */
export async function noteRoles(
  options: StoreOptions & { settings: ModelChoice; env: NodeJS.ProcessEnv },
): Promise<void> {
  const config = await loadConfig(locatePlaybook(options.cwd, options.playbook).root);
  const models = new Models(options.settings, { ...options, config });
  const [reflector, curator] = [
    await models.open("reflectorModel"),
    await models.open("curatorModel"),
  ];
  const { describeRoles } = await import("./views/learn.js");
  note(
    describeRoles({
      reflector: reflector?.description ?? null,
      curator: curator?.description ?? null,
    }),
  );
}
