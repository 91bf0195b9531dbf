/** Uses /mcp through the official TypeScript SDK, and prints what it saw. Arguments: the URL, a token, a channel. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url = "", token, channel] = process.argv.slice(2);

async function visit(mode: "legacy" | "auto") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));

  async function call(name: string, args: Record<string, unknown>, onprogress = () => {}) {
    const { content } = await client.callTool({ name, arguments: args }, { onprogress, resetTimeoutOnProgress: true });
    return content[0]?.type === "text" && JSON.parse(content[0].text);
  }

  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  // This message tells the test that progress has come, and the test then ends the wait.
  let sending: Promise<unknown> | undefined;
  const waited = await call("wait_for_messages", { seconds: 90 }, () => {
    sending ??= call("send_message", { channel_id: Number(channel), text: mode });
  });
  const sent = await sending;
  const version = client.getNegotiatedProtocolVersion();
  await client.close();
  return { version, tools, sent, waited };
}

console.log(JSON.stringify(await Promise.all([visit("legacy"), visit("auto")])));
