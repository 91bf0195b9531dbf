import type { Event, Server } from "../../api/types";
import { remove, replace } from "./arrays";

export function updateServers(servers: Server[], event: Event): Server[] {
  switch (event.type) {
    case "server.added":
      return [...remove(servers, event.serverId), event.server];
    case "server.updated":
      return replace(servers, event.serverId, () => event.server);
    case "server.removed":
      return remove(servers, event.serverId);
    default:
      return servers;
  }
}
