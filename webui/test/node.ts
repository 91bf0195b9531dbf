/** What the scripts here need to run the web app's session in Node. */
import NodeSocket from "ws";

/** Opens a socket as a browser would, with these headers in place of its cookie. */
export function dial(origin: string, headers: Record<string, string>, query: string): WebSocket {
  // Closing during the handshake is an error to this library, though not to a browser.
  return new NodeSocket(`${origin}/ws?${query}`, { headers }).on("error", () => {}) as unknown as WebSocket;
}

export async function until(condition: () => boolean, everyMs = 2): Promise<void> {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, everyMs));
}
