const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).flatMap((block) => block.text ?? []).join("\n");

export default function (api) {
  // What was submitted and is not yet a message. By then, skills and templates have been expanded in it.
  let inputs = [];
  let hasStarted = false;
  const inputFor = (text) =>
    inputs.find((input) => input.text.trim() === text.trim()) ?? inputs.find((input) => input.text.startsWith("/"));
  const isExtensionCommand = (text) =>
    text.startsWith("/") &&
    api.getCommands?.().some(({ name, source }) => source === "extension" && `${text} `.startsWith(`/${name} `));

  const pass = (name, context, fields) =>
    send({
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile?.(),
      cwd: context.cwd,
      headless: context.hasUI === false,
      ...fields,
    });

  api.on("session_start", async ({ reason }, context) => void (await pass("session_start", context, { reason })));
  // OMP's event for a new, resumed or forked session in a process that is already running.
  api.on("session_switch", async ({ reason }, context) => void (await pass("session_start", context, { reason })));
  api.on("session_compact", async (_, context) => {
    // OMP reports its own commands as input, and may go on after this one with a message of its own.
    inputs = inputs.filter((input) => !input.text.startsWith("/compact"));
    await pass("session_compact", context);
  });
  api.on("input", async ({ text, source, streamingBehavior }, context) => {
    const isIdle = context.isIdle?.() ?? true;
    if (isIdle) inputs = [];
    // OMP does not mark what an extension sends. A message that follows an extension's command is taken for that.
    const isTyped = source !== "extension" && !(isIdle && isExtensionCommand(text));
    const input = { text, typed: isTyped ? text : "", isPassed: Boolean(streamingBehavior) };
    inputs.push(input);
    // In Pi, what is typed during a turn starts no new one.
    if (streamingBehavior) await pass("input", context, { prompt: input.typed });
  });
  api.on("before_agent_start", async ({ prompt }, context) => {
    // OMP sends no `input` for the prompt on its command line. It sends this event for its own messages too.
    if (!hasStarted && !inputs.length) inputs.push({ text: prompt, typed: prompt });
    hasStarted = true;
    const input = inputFor(prompt) ?? { isPassed: true };
    const typed = input.isPassed ? "" : input.typed;
    Object.assign(input, { text: prompt, isPassed: true });
    const answer = await pass("before_agent_start", context, { prompt: typed });
    return answer.message ? answer : undefined;
  });
  api.on("message_start", async ({ message }, context) => {
    if (message.role !== "user" && message.role !== "custom") return;
    const text = textOf(message.content);
    if (message.role === "custom" || message.attribution === "agent") {
      inputs = inputs.filter((input) => input.text !== text);
      return;
    }
    const input = inputFor(text) ?? inputs.find((other) => other.isPassed && text.startsWith(other.text));
    inputs = inputs.filter((other) => other !== input);
    // The session file has neither the words behind an expansion nor who sent them, so an entry of ours says that.
    const note = {};
    if (input && input.typed.trim() !== text.trim()) note.typed = input.typed;
    if (context.hasUI === false) note.headless = true;
    if (Object.keys(note).length) api.appendEntry("consolidator", { message: message.timestamp, ...note });
    if (!input?.isPassed) await pass("input", context, { prompt: input?.typed ?? text });
  });
  api.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const answer = await pass("tool_call", context, { toolName, toolCallId, input });
    return answer.block ? answer : undefined;
  });
  api.on("tool_result", async (event, context) => {
    const { toolName, toolCallId, parentToolCallId, input, content, structuredContent, isError } = event;
    const result = { toolName, toolCallId, parentToolCallId, input, content, isError };
    result.details = { async: event.details?.async };
    const { message } = await pass("tool_result", context, result);
    if (!message) return undefined;
    // Unless they are returned with the new content, Pi drops the structured result and OMP forgets the failure.
    return { content: [...(content ?? []), { type: "text", text: message.content }], structuredContent, isError };
  });
  api.on("agent_end", async ({ messages }, context) => {
    const { content, stopReason } = messages?.findLast((message) => message.role === "assistant") ?? {};
    await pass("agent_end", context, { content, stopReason });
  });
  api.on("agent_before_settle", async ({ entries, outcome }, context) => {
    const { reason } = outcome === "completed" ? await pass("agent_before_settle", context) : {};
    const message = { type: "custom_message", customType: "consolidator", content: reason, display: false };
    return reason ? { entries: [...entries, message], continue: true } : undefined;
  });
  // OMP's event for the same moment.
  api.on("session_stop", async ({ last_assistant_message: message }, context) => {
    const answer = message?.stopReason === "error" ? {} : await pass("agent_before_settle", context);
    return answer.reason ? answer : undefined;
  });
  api.on("session_shutdown", async (_, context) => void (await pass("session_shutdown", context)));
}
