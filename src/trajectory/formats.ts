import type { JsonReader, TextReader } from "./reader.js";
import { ace } from "./readers/ace.js";
import { aider } from "./readers/aider.js";
import { anthropicMessages } from "./readers/anthropic-messages.js";
import { atif } from "./readers/atif.js";
import { bedrock, strandsSession } from "./readers/bedrock.js";
import { claudeCodeSession } from "./readers/claude-code-session.js";
import { claudeCodeStream } from "./readers/claude-code-stream.js";
import { claudeExportText } from "./readers/claude-export-text.js";
import { codexConsole } from "./readers/codex-console.js";
import { codexExec } from "./readers/codex-exec.js";
import { codexRollout } from "./readers/codex-rollout.js";
import { copilotCli } from "./readers/copilot-cli.js";
import { cursorTranscript } from "./readers/cursor-transcript.js";
import { geminiCli } from "./readers/gemini-cli.js";
import { inspect } from "./readers/inspect.js";
import { langchain, langchainList } from "./readers/langchain.js";
import { langfuse } from "./readers/langfuse.js";
import { miniSweAgent } from "./readers/mini-swe-agent.js";
import { openaiChat } from "./readers/openai-chat.js";
import { openaiResponses } from "./readers/openai-responses.js";
import { opencode } from "./readers/opencode.js";
import { openhands, openhandsEvaluation } from "./readers/openhands.js";
import { openhandsSdk } from "./readers/openhands-sdk.js";
import { otel } from "./readers/otel.js";
import { pi } from "./readers/pi.js";
import { plainText } from "./readers/plain-text.js";
import { qwenCode } from "./readers/qwen-code.js";
import { reactText } from "./readers/react-text.js";
import { rooCline } from "./readers/roo-cline.js";
import { specstory } from "./readers/specstory.js";
import { sweAgent } from "./readers/swe-agent.js";
import { sweAgentConsole } from "./readers/swe-agent-console.js";
import { tau2 } from "./readers/tau2.js";
import { vercelAi, vercelUiMessages } from "./readers/vercel-ai.js";

// The first reader that claims a record reads it, so the formats with the least to go on come last.
export const JSON_READERS: readonly JsonReader[] = [
  copilotCli,
  qwenCode,
  // The reader of the run in hand is asked first, and this one would go on into the logs of those two.
  {
    ...claudeCodeSession,
    claims: (record) =>
      claudeCodeSession.claims(record) && !qwenCode.claims(record) && !copilotCli.claims(record),
  },
  codexRollout,
  claudeCodeStream,
  codexExec,
  geminiCli,
  opencode,
  pi,
  atif,
  openhands,
  openhandsEvaluation,
  openhandsSdk,
  sweAgent,
  tau2,
  miniSweAgent,
  rooCline,
  otel,
  langfuse,
  langchain,
  langchainList,
  vercelAi,
  vercelUiMessages,
  openaiResponses,
  anthropicMessages,
  bedrock,
  strandsSession,
  inspect,
  openaiChat,
  ace,
  cursorTranscript,
];

export const TEXT_READERS: readonly TextReader[] = [
  specstory,
  claudeExportText,
  codexConsole,
  aider,
  sweAgentConsole,
  reactText,
  plainText,
];

export const FORMATS = [
  ...new Set([...JSON_READERS, ...TEXT_READERS].map(({ format }) => format)),
].sort();
