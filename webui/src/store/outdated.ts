/** Decides which events can't be applied to an entry, and how soon the entry must then be fetched again. */
import type { Follow, Found, FoundPage, Inbox, Message, Permission, Reports, Threads } from "../api/types";
import { asTyped, asWords, contains } from "./matching";
import { type Kind, PAGE_SIZE, type Query, type QueryOf } from "./queries";
import type { Change, Entry } from "./state";
import { isLost, removedMessageId } from "./updates/message";
import { follows, loadedThread, threadOf } from "./updates/threads";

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

/** These queries gather messages from every channel that the person can see. */
const GATHERED: Kind[] = ["inbox", "search", "words", "threads"];
/** These queries depend on who is blocked, and on whether agents are shown. */
const SEEN_THROUGH_THE_VIEW: Kind[] = [
  ...GATHERED,
  "channels",
  "conversations",
  "message",
  "list",
  "follow",
  "pins",
  "reports",
];
/** These queries decide which feed is open, and what in it gets marked read. */
const ESSENTIAL: Kind[] = ["servers", "channels", "conversations", "list", "message", "follow"];
/** These queries are refused without a permission. */
const NEEDS: Partial<Record<Kind, Permission>> = {
  bans: "banMembers",
  audit: "banMembers",
  timeouts: "removeMembers",
  webhooks: "manageChannels",
};
/** The audit log has no event of its own, but each action that it records causes one of these. */
const AUDITED = /^(member\.(removed|updated)|(ban|timeout|role|channel|invite)\..*|server\.updated)$/;

export const afterResync = ({ kind }: Query) => (ESSENTIAL.includes(kind) ? Within.NOW : Within.A_WHILE);

/** Whether the change takes away the entry's server or channel, so that a fetch could only answer 404. */
export const isGone = ({ query, value }: Entry, change: Change) =>
  isLost(query.kind === "message" && value ? (value as Message) : query, change);

/** How soon the entry must be fetched again. It is undefined if applying the change is enough. */
export const refetchWithin = (entry: Entry, change: Change): number | undefined =>
  afterAccess(entry, change) ?? afterContent(entry, change);

/** For changes to what the person may see. */
function afterAccess({ query, value }: Entry, change: Change): number | undefined {
  // A message that was asked for by its id alone may be in any server or channel.
  const anywhere = query.kind === "message" && !query.channelId;
  const inServer = anywhere || isInServer(query, change);
  const spansServer = inServer || query.kind === "channels" || GATHERED.includes(query.kind);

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
    case "server.updated": {
      if (change.viewChanged) return when(spansServer, Within.NOW);
      const needed = NEEDS[query.kind];
      if (!inServer || !needed) return;
      return when(change.server.permissions.includes(needed) !== Boolean(value), Within.NOW);
    }
    case "channel.added": {
      const inChannel = anywhere || isInChannel(query, change.channel.id);
      if (inChannel && !value) return Within.NOW;
      // A public channel is added only when it is created, so it has no messages yet.
      return when(change.channel.private && (inChannel || GATHERED.includes(query.kind)), Within.A_MOMENT);
    }
  }
}

function afterContent({ query, value }: Entry, change: Change): number | undefined {
  if (change.type === "message.deleted" && subjectOf(query) === change.messageId) return Within.A_MOMENT;
  switch (query.kind) {
    case "inbox":
      return afterInbox(value as Inbox | undefined, change);
    case "search": {
      const results = (value ?? []) as Found[];
      return afterSearch(query, { results, hasMore: results.length === PAGE_SIZE }, change);
    }
    case "words":
      return value && afterSearch(query, value as FoundPage, change);
    case "threads":
      return value && afterThreads(value as Threads, change);
    case "follow": {
      const isDeletedReply = change.type === "message.deleted" && change.parentId === query.messageId;
      return when(isDeletedReply && Boolean((value as Follow | undefined)?.unread), Within.A_WHILE);
    }
    case "pins": {
      if (change.type !== "pin.changed" || !change.pinned) return;
      const here = (query.channelId ?? query.conversationId) === (change.channelId ?? change.conversationId);
      return when(here, Within.A_MOMENT);
    }
    case "reports":
      return isInServer(query, change) ? afterReports(value as Reports | undefined, change) : undefined;
    case "audit": {
      const audited = AUDITED.test(change.type) || removedMessageId(change) !== null;
      return when(Boolean(value) && audited && isInServer(query, change), Within.A_MOMENT);
    }
    case "members":
      // A new display name may be a match.
      return when(change.type === "account.updated" && !!query.search && isInServer(query, change), Within.A_MOMENT);
    case "agents": {
      const joined = change.type === "member.added" && change.member.kind === "agent";
      return when(joined && isInServer(query, change), Within.A_WHILE);
    }
    case "access":
      return when(change.type === "channel.access.updated" && isInChannel(query, change.channelId), Within.A_WHILE);
    case "overrides":
      return when(change.type === "channel.overrides.updated" && isInChannel(query, change.channelId), Within.NOW);
    case "invite":
      return when(change.type === "invite.updated" && isInServer(query, change), Within.NOW);
  }
}

function afterInbox(inbox: Inbox | undefined, change: Change): number | undefined {
  // A token limited to some servers marked only their notifications read, and the event doesn't say how many.
  if (change.type === "notifications.read") return when(Boolean(change.serverId), Within.NOW);
  if (!inbox || !isLoss(change)) return;
  // The notifications that aren't loaded may be among the lost. The count is then wrong only if some are unread.
  const allCounted = inbox.notifications.filter(({ read }) => !read).length === inbox.unread;
  return when(inbox.hasMore, allCounted ? Within.A_WHILE : Within.A_MOMENT);
}

function afterSearch(query: QueryOf<"search" | "words">, page: FoundPage, change: Change): number | undefined {
  const isResult = (id: number) => page.results.some(({ message }) => message.id === id);
  // Older matches may take the places of those that are lost.
  if (isLoss(change))
    return when(page.hasMore && page.results.some(({ message }) => isLost(message, change)), Within.A_WHILE);
  if (change.type === "message.deleted") return when(isResult(change.messageId), Within.A_MOMENT);
  if (change.type !== "message.created" && change.type !== "message.updated") return;
  if (isResult(change.message.id)) return Within.A_MOMENT;
  const sought = (query.kind === "words" ? asWords : asTyped)(query.text);
  // A search by filters alone may match any message, so it waits longer.
  return when(contains(change.message.body, sought), sought.terms.length ? Within.A_MOMENT : Within.A_WHILE);
}

/** A reply in a loaded thread needs no fetch, and a thread that gets one is loaded from then on. */
function afterThreads(list: Threads, change: Change): number | undefined {
  if (change.type === "follow.updated") return Within.NOW;
  if (isLoss(change)) return when(list.hasMore, Within.A_WHILE);
  const parentId = threadOf(change) ?? (change.type === "message.deleted" ? change.messageId : null);
  if (!parentId || !follows(list, parentId)) return;
  const thread = loadedThread(list, parentId);
  switch (change.type) {
    case "message.created":
      return when(!thread && !change.message.blocked, Within.A_WHILE);
    case "thread.read":
      // A later page can be newer than the total. It then has this mark already, and the total can't be corrected.
      return when(!thread || (thread.lastReadId ?? 0) >= change.lastReadId, Within.NOW);
    default: {
      // The event doesn't say whether the reply was counted, or which reply is now the latest.
      const id = removedMessageId(change) ?? 0;
      const wasRead = thread && id !== parentId && id < thread.latestId && id <= (thread.lastReadId ?? 0);
      return when(!wasRead, Within.A_WHILE);
    }
  }
}

function afterReports(queue: Reports | undefined, change: Change): number | undefined {
  if (change.type === "reports.updated" || change.deletingChanged) return Within.A_MOMENT;
  if (change.type === "channel.added")
    return when(change.channel.canDelete && (change.channel.private || !queue), Within.A_MOMENT);
  // That may have been the last channel where the person may delete.
  if (change.type === "channel.removed") return when(queue !== undefined, Within.A_WHILE);
  return when(Boolean(queue?.hasMore) && removedMessageId(change) !== null, Within.A_WHILE);
}

/** The id of the message that a query is about. Once that message is deleted, the query may have no answer. */
function subjectOf(query: Query): number | undefined {
  if (query.kind === "message" || query.kind === "follow") return query.messageId;
  return query.kind === "list" && "parentId" in query.target ? query.target.parentId : undefined;
}

const isInServer = (query: Query, change: Change) =>
  "serverId" in query && "serverId" in change && query.serverId === change.serverId;
const isInChannel = (query: Query, channelId: number) => "channelId" in query && query.channelId === channelId;
const isLoss = ({ type }: Change) => type === "server.removed" || type === "channel.removed";
const when = (outdated: boolean, within: number) => (outdated ? within : undefined);
