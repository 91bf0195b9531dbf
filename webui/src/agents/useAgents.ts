import { useEffect } from "react";
import type { Agent } from "../api/types";
import { useData, useSession, useTabVisible } from "../app/hooks";

/** No event says who is online, so the list is fetched again about this often. */
const POLL_MS = 20_000;

/** A server's agents. Give a server only for someone who shows them. */
export const useAgents = (serverId: number | undefined) => useData(serverId ? { kind: "agents", serverId } : null);

/** The same, kept fresh enough to say who is online for as long as the tab is visible. */
export function usePolledAgents(serverId: number | undefined): Agent[] | undefined {
  const { loader } = useSession();
  const visible = useTabVisible();
  useEffect(() => {
    if (!serverId || !visible) return;
    const poll = () => loader.load({ kind: "agents", serverId }, "again");
    const timer = setInterval(poll, POLL_MS * (0.75 + Math.random() / 2));
    return () => clearInterval(timer);
  }, [loader, serverId, visible]);
  return useAgents(visible ? serverId : undefined);
}
