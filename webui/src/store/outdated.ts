/** Decides which events can't be applied to an entry, so that the entry must be fetched again. */
import type { Found } from "../api/types";
import type { Kind, Query } from "./queries";
import type { Change, Entry } from "./state";

/** These queries depend on who is blocked, and on whether agents are shown. */
const SEEN_THROUGH_THE_VIEW: Kind[] = ["channels", "conversations", "inbox", "search", "message", "list"];
/** These queries gather messages from every channel that the person can see. */
const GATHERED: Kind[] = ["inbox", "search"];

export function isOutdated({ query, value }: Entry, change: Change): boolean {
  // A message that was asked for by its id alone may be in any server or channel.
  const anywhere = query.kind === "message" && !query.channelId;
  const inServer = anywhere || ("serverId" in query && "serverId" in change && query.serverId === change.serverId);
  const inChannel =
    anywhere || ("channelId" in query && query.channelId !== undefined && query.channelId === channelOf(change));
  switch (change.type) {
    case "account.deleted":
    case "token.updated":
      return true;
    case "block.added":
    case "block.removed":
      return SEEN_THROUGH_THE_VIEW.includes(query.kind);
    case "server.added":
      return inServer || query.kind === "channels" || GATHERED.includes(query.kind);
    case "server.removed":
      return inServer || GATHERED.includes(query.kind);
    case "server.updated":
      if (inServer && (query.kind === "bans" || query.kind === "access")) return true;
      return change.viewChanged === true && (inServer || query.kind === "channels" || GATHERED.includes(query.kind));
    case "channel.added":
    case "channel.removed":
      return inChannel || GATHERED.includes(query.kind);
    case "channel.access.updated":
      return inChannel && query.kind === "access";
    case "channel.overrides.updated":
      return (inChannel && query.kind === "overrides") || query.kind === "channels";
    case "invite.updated":
      return inServer && query.kind === "invite";
    case "member.updated":
    case "member.removed":
      return inServer && query.kind === "access";
    case "role.deleted":
      return inServer && (query.kind === "access" || query.kind === "overrides");
    case "notifications.read":
      // A token limited to some servers marked only their notifications read, and the event doesn't say how many.
      return query.kind === "inbox" && Boolean(change.serverId);
    case "message.created":
      return query.kind === "search" && contains(change.message.body, query.text);
    case "message.updated":
      if (query.kind !== "search") return false;
      return contains(change.message.body, query.text) || isAmong(value as Found[] | undefined, change.message.id);
    case "message.deleted":
      if (query.kind === "search") return isAmong(value as Found[] | undefined, change.messageId);
      return subjectOf(query) === change.messageId;
    default:
      return false;
  }
}

function channelOf(change: Change): number | null {
  if ("channel" in change) return change.channel.id;
  return "channelId" in change ? change.channelId : null;
}

/** The id of the message that a query is about. Once that message is deleted, the query may have no answer. */
function subjectOf(query: Query): number | undefined {
  if (query.kind === "message") return query.messageId;
  return query.kind === "list" && "parentId" in query.target ? query.target.parentId : undefined;
}

const fold = (text: string) => text.toLowerCase().toUpperCase();
const contains = (body: string, text: string) => fold(body).includes(fold(text.trim()));
const isAmong = (results: Found[] | undefined, id: number) =>
  results?.some(({ message }) => message.id === id) ?? false;
