// Written by `consolidator install`, which replaces this file, and removed by `consolidator uninstall`.
import { spawn } from "node:child_process";

const COMMAND = HOOK_COMMAND;

// Never fails: whatever happens to the hook, the user's work goes on.
function call(payload) {
  return new Promise((resolve) => {
    const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => (child.kill("SIGKILL"), resolve("")), 10000);
    const finish = (text) => (clearTimeout(timer), resolve(text));
    const chunks = [];
    child.on("error", () => finish(""));
    child.on("close", () => finish(Buffer.concat(chunks).toString()));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then((text) => JSON.parse(text))
    .catch(() => ({}));
}

// One at a time, so that events are spooled in the order in which they happened.
let last = Promise.resolve();
const send = (payload) => (last = last.then(() => call(payload)));
