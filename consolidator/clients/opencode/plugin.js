const MOST_REMINDERS = 12;

export const Consolidator = async ({ client, directory }) => {
  const headless = process.argv.slice(1, 4).includes("run");
  const sessions = new Map();
  // Only sessions that were prompted in this process: a fork replays its history as events before that.
  const live = new Map();
  const running = new Set();
  const summaries = new Set();

  async function describe(id) {
    if (!sessions.has(id)) {
      try {
        sessions.set(id, (await client.session.get({ path: { id } })).data ?? {});
      } catch {
        sessions.set(id, {});
      }
    }
    const { parentID, directory, permission } = sessions.get(id);
    // A subagent's subagent counts towards the session at the top.
    return { parentID: parentID && ((await describe(parentID)).parentID ?? parentID), directory, permission };
  }

  async function pass(hook, input, output) {
    const session = await describe(input.sessionID);
    const answer = await send({ hook, input, output, session, cwd: directory, headless });
    const shown = live.get(input.sessionID);
    if (answer.context && shown) {
      if (hook === "start") shown.brief = answer.context;
      else shown.reminders = [...new Set([...shown.reminders, answer.context])].slice(-MOST_REMINDERS);
    }
    return answer;
  }

  async function begin(sessionID) {
    if (live.has(sessionID)) return;
    live.set(sessionID, { reminders: [] });
    await pass("start", { sessionID });
  }

  async function partUpdated({ type, sessionID, callID, tool, state, id, messageID, text, time, synthetic }) {
    if (type === "tool" && state?.status === "error" && running.delete(sessionID + callID)) {
      await pass("tool.error", { sessionID, callID, tool, args: state.input }, { error: state.error });
    } else if (type === "text" && time?.end && !synthetic && live.has(sessionID) && !summaries.has(messageID)) {
      await pass("reply", { sessionID, id, text });
    }
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await begin(sessionID);
      const texts = parts.filter((part) => part.type === "text" && !part.synthetic);
      await pass("chat.message", { sessionID }, { message: { id: message?.id }, parts: texts });
    },
    // The system prompt is made afresh for each request, so what was recalled is added each time.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return;
      await begin(sessionID);
      await last;
      const { brief, reminders } = live.get(sessionID) ?? { reminders: [] };
      output.system.push(...[brief, ...reminders].filter(Boolean));
    },
    "tool.execute.before": async (input, output) => {
      running.add(input.sessionID + input.callID);
      const { deny } = await pass("tool.execute.before", input, output);
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async (input, result) => {
      running.delete(input.sessionID + input.callID);
      const { output, content, metadata } = result ?? {};
      const facts = { exit: metadata?.exit, exists: metadata?.exists };
      await pass("tool.execute.after", input, { output, content, metadata: facts });
    },
    event: async ({ event: { type, properties } }) => {
      const { info, part, error, sessionID } = properties ?? {};
      if (type === "session.created" || type === "session.updated") sessions.set(info.id, info);
      else if (type === "message.updated" && info.summary === true) summaries.add(info.id);
      else if (type === "message.part.updated") await partUpdated(part);
      else if (type === "session.error" && error?.name === "MessageAbortedError" && live.has(sessionID)) {
        await pass("interrupt", { sessionID });
      }
    },
    dispose: async () => {
      for (const sessionID of live.keys()) await pass("dispose", { sessionID });
      live.clear();
    },
  };
};
