// Makes the calls in its argument through `tenter mcp`, to the real filesystem server, and prints their results.
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const server = fileURLToPath(new URL("../../node_modules/.bin/mcp-server-filesystem", import.meta.url));
const client = new Client({ name: "test", version: "1" });
const args = ["mcp", "--", server, process.cwd()];
await client.connect(new StdioClientTransport({ command: process.env.TENTER, args, env: process.env }));
// From here on the client checks each result against the tool's output schema.
await client.listTools();
const calls = JSON.parse(process.argv[2]).map(([name, input]) => client.callTool({ name, arguments: input }));
console.log(JSON.stringify(await Promise.all(calls)));
await client.close();
