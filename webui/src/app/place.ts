/** Works out from the URL what is open, and moves on when that is gone. */
import { useEffect, useRef } from "react";
import { MENTION_SIGN } from "../api/text.json";
import type { Channel, Conversation, Server } from "../api/types";
import { CHANNELS, CONVERSATIONS, type FeedQuery, SERVERS } from "../store/queries";
import { useData, useEntry } from "./hooks";
import { channelUrl, conversationUrl, redirect, useRoute } from "./router";

export type Place = Channel | Conversation;

export interface Whereabouts {
  /** In a conversation, the server that was open before. */
  server?: Server;
  channel?: Channel;
  conversation?: Conversation;
  /** The person has no server, and no conversation is open. */
  nowhere: boolean;
}

export const isChannel = (place: Place): place is Channel => "serverId" in place;
export const isGeneral = (channel: Channel) => channel.name === "general";
export const urlOf = (place: Place) => (isChannel(place) ? channelUrl(place) : conversationUrl(place.id));
export const nameOf = (place: Place) => (isChannel(place) ? place.name : place.with.username);
export const titleOf = (place: Place) => (isChannel(place) ? "#" : MENTION_SIGN) + nameOf(place);

export const feedOf = (place: Place): FeedQuery =>
  isChannel(place)
    ? { kind: "feed", serverId: place.serverId, channelId: place.id, target: { channelId: place.id } }
    : { kind: "feed", target: { conversationId: place.id } };

export function useWhereabouts(): Whereabouts {
  const route = useRoute();
  const servers = useData(SERVERS) ?? [];
  const channels = useEntry(CHANNELS);
  const conversations = useEntry(CONVERSATIONS);
  const lastServerId = useRef<number>(undefined);

  const server = servers.find(({ id }) => id === (route.serverId ?? lastServerId.current)) ?? servers[0];
  const inServer = channels?.value?.filter(({ serverId }) => serverId === server?.id) ?? [];
  const named = inServer.find(({ id }) => id === route.channelId);
  // What the URL names may be in a list that is still being fetched.
  const awaited = route.channelId && channels?.fetch && server?.id === route.serverId;
  const channel = route.conversationId ? undefined : (named ?? (awaited ? undefined : inServer.find(isGeneral)));
  const conversation = conversations?.value?.find(({ id }) => id === route.conversationId);

  let instead: string | undefined;
  if (route.conversationId) {
    if (!conversation && conversations?.value && !conversations.fetch) instead = "/";
  } else if (!named && !route.inviteCode) {
    instead = channel ? channelUrl(channel) : server ? undefined : "/";
  }
  useEffect(() => {
    lastServerId.current = server?.id;
    if (instead && instead !== location.pathname && route === useRoute.getState()) redirect(instead);
  });

  return { server, channel, conversation, nowhere: !server && !route.conversationId };
}
