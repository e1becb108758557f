/** The entry point of `ace hook run`, built as one small file. */
export async function quickHook(
  args: readonly string[],
  wholeHook: () => Promise<{ answerHook(args: readonly string[]): Promise<never> }>,
): Promise<void> {
  await (await wholeHook()).answerHook(args);
}
