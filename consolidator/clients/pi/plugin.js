export default function (api) {
  // The prompt as typed: by the time the agent starts, skills and templates have been expanded in it.
  let typed;

  const pass = (name, context, fields) =>
    send({
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      cwd: context.cwd,
      headless: context.hasUI === false,
      ...fields,
    });

  api.on("session_start", async ({ reason }, context) => void (await pass("session_start", context, { reason })));
  // OMP's event for a new, resumed or forked session in a process that is already running.
  api.on("session_switch", async ({ reason }, context) => void (await pass("session_start", context, { reason })));
  api.on("session_compact", async (_, context) => void (await pass("session_compact", context)));
  api.on("input", async ({ text, source, streamingBehavior }, context) => {
    const prompt = source === "extension" ? "" : text;
    // What is typed during a turn starts no new one.
    if (streamingBehavior) await pass("input", context, { prompt });
    else typed = prompt;
  });
  api.on("before_agent_start", async (event, context) => {
    const prompt = typed ?? event.prompt;
    typed = undefined;
    const answer = await pass("before_agent_start", context, { prompt });
    return answer.message ? answer : undefined;
  });
  api.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const answer = await pass("tool_call", context, { toolName, toolCallId, input });
    return answer.block ? answer : undefined;
  });
  api.on("tool_result", async (event, context) => {
    const { toolName, toolCallId, parentToolCallId, input, content, structuredContent, isError } = event;
    const result = { toolName, toolCallId, parentToolCallId, input, content, isError };
    const { message } = await pass("tool_result", context, result);
    if (!message) return undefined;
    // Pi drops the structured result unless it is returned with the new content.
    return { content: [...(content ?? []), { type: "text", text: message.content }], structuredContent };
  });
  api.on("agent_end", async ({ messages }, context) => {
    const { content, stopReason } = messages?.findLast((message) => message.role === "assistant") ?? {};
    await pass("agent_end", context, { content, stopReason });
  });
  api.on("session_shutdown", async (_, context) => void (await pass("session_shutdown", context)));
}
