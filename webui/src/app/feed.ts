/** Works out from the URL which feed is open, and redirects when that feed no longer exists. */
import { useLayoutEffect, useRef } from "react";
import type { Channel, Conversation, Server } from "../api/types";
import { CHANNELS, CONVERSATIONS, type ListQuery, SERVERS } from "../store/queries";
import { hasJustActed } from "./actions";
import { useData, useEntry } from "./hooks";
import { channelUrl, conversationUrl, redirect, useRoute } from "./router";
import { displace } from "./view";

export type Feed = Channel | Conversation;

export interface Whereabouts {
  /** While a conversation is open, this is the server that was open before it. */
  server?: Server;
  channel?: Channel;
  conversation?: Conversation;
  /** The person has no server, and no conversation is open. */
  nowhere: boolean;
}

export const isChannel = (feed: Feed): feed is Channel => "serverId" in feed;
export const isMuted = (feed: Feed) => isChannel(feed) && feed.muted;
export const isGeneral = (channel: Channel) => channel.name === "general";
export const urlOf = (feed: Feed) => (isChannel(feed) ? channelUrl(feed) : conversationUrl(feed.id));
export const nameOf = (feed: Feed) => (isChannel(feed) ? feed.name : feed.with.username);
export const titleOf = (feed: Feed) => (isChannel(feed) ? "#" : "@") + nameOf(feed);

export const listOf = (feed: Feed): ListQuery =>
  isChannel(feed)
    ? { kind: "list", serverId: feed.serverId, channelId: feed.id, target: { channelId: feed.id } }
    : { kind: "list", target: { conversationId: feed.id } };

export function useWhereabouts(): Whereabouts {
  const route = useRoute();
  const servers = useData(SERVERS) ?? [];
  const channels = useEntry(CHANNELS);
  const conversations = useEntry(CONVERSATIONS);
  const lastServerId = useRef<number>(undefined);

  const server = servers.find(({ id }) => id === (route.serverId ?? lastServerId.current)) ?? servers[0];
  const inServer = channels?.value?.filter(({ serverId }) => serverId === server?.id) ?? [];
  const named = inServer.find(({ id }) => id === route.channelId);
  // The channel in the URL may be among those that are still being fetched.
  const awaited = route.channelId && channels?.fetch && server?.id === route.serverId;
  const channel = route.conversationId ? undefined : (named ?? (awaited ? undefined : inServer.find(isGeneral)));
  const conversation = conversations?.value?.find(({ id }) => id === route.conversationId);

  let instead: string | undefined;
  let lost: string | undefined;
  if (route.conversationId) {
    if (!conversation && conversations?.value && !conversations.fetch) instead = "/";
    lost = "That conversation isn't one of yours.";
  } else if (!named && !route.inviteCode) {
    instead = channel ? channelUrl(channel) : server ? undefined : "/";
    if (route.serverId && route.serverId !== server?.id)
      lost = "That server was deleted, or you're not in it any more.";
    else if (route.channelId) lost = "That channel was deleted, or you don't have access to it any more.";
  }
  // As a layout effect, this runs before the next feed's composer takes the focus.
  useLayoutEffect(() => {
    lastServerId.current = server?.id;
    if (!instead || instead === location.pathname || route !== useRoute.getState()) return;
    if (lost) displace(hasJustActed() ? undefined : lost);
    redirect(instead);
  });

  return { server, channel, conversation, nowhere: !server && !route.conversationId };
}
