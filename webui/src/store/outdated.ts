/** Decides which events can't be applied to an entry, and how soon the entry must then be fetched again. */
import type { Found, Inbox, Message } from "../api/types";
import type { Kind, Query } from "./queries";
import type { Change, Entry } from "./state";
import { isLost } from "./updates/message";

/**
 * The time within which to refetch, in milliseconds. Each tab picks a random moment in it, so that an event that
 * reaches a whole server doesn't bring all of its tabs back at once.
 */
export const Within = {
  /** Few tabs are concerned: one account's, or those with a certain dialog open. */
  NOW: 0,
  /** The person may be looking at it, and it must be right within a second. */
  A_MOMENT: 600,
  A_WHILE: 3000,
} as const;

/** A search returns this many results at most. */
const MAX_RESULTS = 50;
/** These queries depend on who is blocked, and on whether agents are shown. */
const SEEN_THROUGH_THE_VIEW: Kind[] = ["channels", "conversations", "inbox", "search", "message", "list"];
/** These queries gather messages from every channel that the person can see. */
const GATHERED: Kind[] = ["inbox", "search"];
/** These queries decide which feed is open, and what in it gets marked read. */
const ESSENTIAL: Kind[] = ["servers", "channels", "conversations", "list", "message"];

export const afterResync = ({ kind }: Query) => (ESSENTIAL.includes(kind) ? Within.NOW : Within.A_WHILE);

/** Whether the change takes away the entry's server or channel, so that a fetch could only answer 404. */
export const isGone = ({ query, value }: Entry, change: Change) =>
  isLost(query.kind === "message" && value ? (value as Message) : query, change);

/** How soon the entry must be fetched again. It is undefined if applying the change is enough. */
export function refetchWithin({ query, value }: Entry, change: Change): number | undefined {
  // A message that was asked for by its id alone may be in any server or channel.
  const anywhere = query.kind === "message" && !query.channelId;
  const inServer = anywhere || ("serverId" in query && "serverId" in change && query.serverId === change.serverId);
  const inChannel =
    anywhere || ("channelId" in query && query.channelId !== undefined && query.channelId === channelOf(change));
  const spansServer = inServer || query.kind === "channels" || GATHERED.includes(query.kind);
  const results = query.kind === "search" ? ((value ?? []) as Found[]) : [];
  const isResult = (id: number) => results.some(({ message }) => message.id === id);
  const matches = (body: string) => query.kind === "search" && fold(body).includes(fold(query.text.trim()));

  switch (change.type) {
    case "token.updated":
      return Within.NOW;
    case "block.added":
    case "block.removed":
      return when(SEEN_THROUGH_THE_VIEW.includes(query.kind), Within.NOW);
    case "history.changed":
      return when(spansServer, Within.A_WHILE);
    case "server.added":
      return when(spansServer, Within.NOW);
    case "server.updated":
      if (change.viewChanged) return when(spansServer, Within.NOW);
      if (!inServer || query.kind !== "bans") return;
      return when(change.server.permissions.includes("banMembers") !== Boolean(value), Within.NOW);
    case "channel.added":
      if (inChannel && !value) return Within.NOW;
      // A public channel is added only when it is created, so it has no messages yet.
      return when(change.channel.private && (inChannel || GATHERED.includes(query.kind)), Within.A_MOMENT);
    case "server.removed":
    case "channel.removed":
      if (query.kind === "inbox") return value && afterLoss(value as Inbox);
      // Older matches may take the places of those that are lost.
      return when(
        results.length === MAX_RESULTS && results.some(({ message }) => isLost(message, change)),
        Within.A_WHILE,
      );
    case "channel.access.updated":
      return when(inChannel && query.kind === "access", Within.A_WHILE);
    case "channel.overrides.updated":
      return when(inChannel && query.kind === "overrides", Within.NOW);
    case "invite.updated":
      return when(inServer && query.kind === "invite", Within.NOW);
    case "notifications.read":
      // A token limited to some servers marked only their notifications read, and the event doesn't say how many.
      return when(query.kind === "inbox" && Boolean(change.serverId), Within.NOW);
    case "message.created":
      return when(matches(change.message.body), Within.A_MOMENT);
    case "message.updated":
      return when(matches(change.message.body) || isResult(change.message.id), Within.A_MOMENT);
    case "message.deleted":
      return when(isResult(change.messageId) || subjectOf(query) === change.messageId, Within.A_MOMENT);
  }
}

/** The notifications that aren't loaded may be among the lost. The count is then wrong only if some are unread. */
function afterLoss({ notifications, unread, hasMore }: Inbox): number | undefined {
  const allCounted = notifications.filter(({ read }) => !read).length === unread;
  return when(hasMore, allCounted ? Within.A_WHILE : Within.A_MOMENT);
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

const when = (outdated: boolean, within: number) => (outdated ? within : undefined);
const fold = (text: string) => text.normalize().toLowerCase().toUpperCase();
