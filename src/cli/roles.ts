import { loadConfig } from "../config/load.js";
import { locatePlaybook } from "../store/location.js";
import type { StoreOptions } from "../store/store.js";
import { contextOf, type Invocation, openRoleModels, roleNames } from "../workflows/context.js";
import { note } from "./output.js";
import { describeRoles } from "./views/learn.js";

/** A server says who will see the logs before it takes any. */
export async function noteRoles(options: StoreOptions & Invocation): Promise<void> {
  const config = await loadConfig(locatePlaybook(options.cwd, options.playbook).root);
  note(describeRoles(roleNames(await openRoleModels(contextOf({ ...options, config }, options)))));
}
