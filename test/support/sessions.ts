// Made-up records of Claude Code and Codex.

export const NO_PYTHON = "bash: python: command not found";

export const claude = {
  /** Each record's uuid is its `uuid`, or else its place. */
  session: (sessionId, records) =>
    records.map((record, at) => ({ sessionId, uuid: `u${at}`, ...record })),
  user: (content) => ({ type: "user", message: { content } }),
  call: (id, command, reply?) => ({
    type: "assistant",
    message: { id: reply, content: [{ type: "tool_use", id, name: "Bash", input: { command } }] },
  }),
  result: (tool_use_id, content, is_error = false) =>
    claude.user([{ type: "tool_result", tool_use_id, content, is_error }]),
};

const item = (payload) => ({ type: "response_item", payload });
const parts = (texts) => texts.map((text) => ({ type: "input_text", text }));

export const codex = {
  item,
  meta: (id, more = {}) => ({ type: "session_meta", payload: { id, ...more } }),
  event: (payload) => ({ type: "event_msg", payload }),
  said: (role, ...texts) => item({ type: "message", role, content: parts(texts) }),
  call: (call_id, name, args) =>
    item({ type: "function_call", call_id, name, arguments: JSON.stringify(args) }),
  ran: (call_id, cmd, code, text) => [
    codex.call(call_id, "exec_command", { cmd }),
    item({ type: "function_call_output", call_id, output: `Exit code: ${code}\nOutput:\n${text}` }),
  ],
  script: (call_id, input) => item({ type: "custom_tool_call", name: "exec", call_id, input }),
  printed: (call_id, texts, status = "completed") =>
    item({
      type: "custom_tool_call_output",
      call_id,
      output: parts([`Script ${status}\nWall time 0.2 seconds\nOutput:\n`, ...texts]),
    }),
};
