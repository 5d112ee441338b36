// Drives `daybook mcp` with the official SDK: version 1 for the handshake, version 2 for the stateless revision.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioClientTransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";

const [daybook, sample] = process.argv.slice(2);
const truth = JSON.parse(fs.readFileSync(path.join(sample, "truth.json"), "utf8")).sessions;
const known = truth.find((session) => session.key === "old-resumed");
const identity = { name: "sdk-test", version: "1.0.0" };

async function use(client, name, args, isError = false) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, isError, result.content[0].text);
  return result.content[0].text;
}

async function checkReading(client) {
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.filter((tool) => tool.annotations.readOnlyHint).map((tool) => tool.name),
    ["session_store_sql", "search_sessions", "get_session", "status", "standup", "cost", "blame"],
  );
  const query = "SELECT count(*) FROM sessions WHERE parent_id IS NULL";
  assert.ok((await use(client, "session_store_sql", { action: "query", query })).includes(`| ${truth.length} |`));
  assert.ok((await use(client, "search_sessions", { query: known.prompts[0] })).includes(known.id));
  assert.ok((await use(client, "get_session", { session_id: known.id })).includes(known.prompts[1]));
  assert.ok((await use(client, "standup", { since: "2026-01-01" })).includes(known.repository));
  assert.ok((await use(client, "cost", { by: "model" })).includes(Object.keys(known.tokens_by_model)[0]));
}

async function checkPrompts(client) {
  const { prompts } = await client.listPrompts();
  assert.deepEqual(
    prompts.map((prompt) => prompt.name),
    ["standup", "tips", "cost-tips", "improve", "search"],
  );
  const { messages } = await client.getPrompt({ name: "search", arguments: { query: known.prompts[0] } });
  assert.ok(messages[0].content.text.includes(known.id));
}

async function checkErrors(client) {
  assert.match(await use(client, "session_store_sql", { query: "DELETE FROM turns" }, true), /refused/);
  assert.match(await use(client, "blame", { file: "nowhere.c", line: 0 }, true), /line must be at least 1/);
  await assert.rejects(use(client, "delete_everything", {}), { code: -32602 });
  await assert.rejects(use(client, "log_turn", { role: "user", content: "x".repeat(17 << 20) }), /16 MB/);
}

// The server is killed as soon as it has answered, and another must find the turn.
async function checkLogging(connect, { client, transport }) {
  const { trace_id } = JSON.parse(await use(client, "log_turn", { role: "user", content: "Feed the quokka" }));
  await use(client, "log_turn", { trace_id, role: "assistant", content: "It ate the leaves." });
  process.kill(transport.pid, "SIGKILL");
  const next = (await connect("--read-only")).client;
  assert.equal((await next.listTools()).tools.length, 7);
  const found = await use(next, "session_store_sql", {
    query: "SELECT s.id, agent_name, assistant_response FROM sessions s JOIN turns ON session_id = s.id WHERE source = 'mcp'",
  });
  assert.ok(found.includes(`| ${trace_id} | ${identity.name} | It ate the leaves. |`), found);
}

async function check(name, makeClient, Transport) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "daybook-mcp-"));
  fs.cpSync(path.join(sample, "home"), home, { recursive: true });
  const clients = [];
  const faults = [];
  async function connect(...flags) {
    // With an empty PATH, no gh that is installed here gets run.
    const env = { HOME: home, PATH: path.join(home, "bin") };
    const transport = new Transport({ command: daybook, args: ["mcp", ...flags], cwd: home, env });
    const client = makeClient();
    clients.push(client);
    client.onerror = (fault) => faults.push(fault);
    await client.connect(transport);
    return { client, transport };
  }
  try {
    const connection = await connect();
    assert.equal(connection.client.getServerVersion().name, "daybook");
    await checkReading(connection.client);
    await checkPrompts(connection.client);
    await checkErrors(connection.client);
    await checkLogging(connect, connection);
    assert.deepEqual(faults, []);
    console.log(`ok: ${name}`);
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    fs.rmSync(home, { recursive: true });
  }
}

await check("2025-11-25", () => new ClientV1(identity), StdioClientTransportV1);
await check(
  "2026-07-28",
  () => new Client(identity, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  StdioClientTransport,
);
