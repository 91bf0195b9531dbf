/** The store's reducer. It is pure: it asks for a fetch by marking an entry, and the Loader makes the request. */
import type { Event } from "../api/types";
import { outdate, receive, reduceEntry } from "./entries";
import { afterResync, Within } from "./outdated";
import { CHANNELS, pathOf, SERVERS } from "./queries";
import { type Action, type Change, type Entry, entryOf, type State } from "./state";
import { reduceUnsent } from "./unsent";

export function reduce(state: State, action: Action): State {
  switch (action.type) {
    case "events":
      return action.events.reduce(applyEvent, state);
    case "connection":
      return { ...state, connection: action.connection };
    case "resync": {
      // A restored database numbers events from an earlier point, so no old seq may stay.
      const reloading = mapEntries(state, (entry, clock) =>
        outdate({ ...entry, seq: 0 }, entry.fetch ? Within.NOW : afterResync(entry.query), clock),
      );
      return { ...reloading, outbox: state.outbox.filter((outgoing) => !outgoing.messageId) };
    }
    case "drafted":
    case "queued":
    case "unqueued":
    case "settled":
      return reduceUnsent(state, action);
    case "dropped": {
      const { [action.path]: _, ...entries } = state.entries;
      return { ...state, entries };
    }
    default: {
      const path = action.type === "wanted" ? pathOf(action.query) : action.path;
      const clock = state.clock + 1;
      const entry = reduceEntry(state.entries[path], action, clock, state.me);
      return entry ? { ...state, clock, entries: { ...state.entries, [path]: entry } } : state;
    }
  }
}

function applyEvent(state: State, event: Event): State {
  const change = asChange(state, event);
  const next = mapEntries(state, (entry, clock) => receive(entry, change, clock, state.me));
  const nonce = event.type === "message.created" && event.nonce;
  return nonce ? reduceUnsent(next, { type: "settled", nonce }) : next;
}

function asChange(state: State, event: Event): Change {
  // What was fetched after this event doesn't show the earlier setting, so a change is assumed.
  const before = <Q extends typeof SERVERS | typeof CHANNELS>(query: Q) => {
    const entry = entryOf(state, query);
    return entry && entry.seq < event.seq ? entry.value : undefined;
  };
  if (event.type === "server.updated") {
    const server = before(SERVERS)?.find(({ id }) => id === event.serverId);
    return { ...event, viewChanged: server?.showAgents !== event.server.showAgents };
  }
  if (event.type !== "channel.updated") return event;
  const channel = before(CHANNELS)?.find(({ id }) => id === event.channel.id);
  return { ...event, deletingChanged: channel?.canDelete !== event.channel.canDelete };
}

function mapEntries(state: State, change: (entry: Entry, clock: number) => Entry): State {
  const clock = state.clock + 1;
  const entries = Object.entries(state.entries).map(([path, entry]) => [path, change(entry, clock)]);
  return { ...state, clock, entries: Object.fromEntries(entries) };
}
