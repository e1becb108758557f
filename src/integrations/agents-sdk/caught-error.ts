import { AsyncLocalStorage } from "node:async_hooks";
import { promiseHooks } from "node:v8";

const listener = new AsyncLocalStorage<Promise<unknown>[]>();

/**
 * Newer versions of the SDK catch what a tool throws and pass it to no hook, span or result. It is
 * still the reason of the promise that the SDK waited on. This notes the promises that the caller
 * waits on until it next yields, and the function that it returns gives the outermost rejection.
 *
 * A tool may recover from a rejection of its own, so ask only about a call that is known to have failed.
 */
export function watchForCaughtError(): () => Promise<string | undefined> {
  const awaited: Promise<unknown>[] = [];
  listener.enterWith(awaited);
  const stop = promiseHooks.onInit((_, parent) => {
    if (parent && listener.getStore() === awaited) awaited.push(parent);
  });
  queueMicrotask(() => stop());
  return async () => {
    let outermost: unknown;
    for (const promise of awaited)
      promise.catch((error: unknown) => {
        outermost = error;
      });
    // The handlers of those that are already rejected run first, in order.
    await Promise.resolve();
    return outermost?.toString();
  };
}
