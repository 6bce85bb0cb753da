// Stands in for OpenCode or Pi: loads the plugin, and makes one call for each line of standard input.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [path, directory, stored] = process.argv.slice(2);
const client = { session: { get: async ({ path }) => ({ data: JSON.parse(stored)[path.id] }) } };
const plugin = await import(`data:text/javascript;base64,${readFileSync(path).toString("base64")}`);
const callbacks = {};
const entries = [];
const appendEntry = (_, data) => entries.push(data);
if (plugin.default) plugin.default({ on: (name, callback) => (callbacks[name] = callback), appendEntry });
else Object.assign(callbacks, await plugin.Consolidator({ client, directory }));

for await (const line of createInterface({ input: process.stdin })) {
  const [name, first, second] = JSON.parse(line);
  if (plugin.default) second.sessionManager = { getSessionId: () => second.session };
  try {
    const returned = await callbacks[name]?.(first, second);
    console.log(JSON.stringify({ returned, changed: second, entries: plugin.default && entries.splice(0) }));
  } catch (error) {
    console.log(JSON.stringify({ thrown: error.message }));
  }
}
