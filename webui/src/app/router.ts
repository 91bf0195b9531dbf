/** Every place has a URL: /servers/1/channels/2/threads/3/messages/4, /conversations/5/messages/6, /invite/code. */
import { create } from "zustand";
import type { Channel, Message } from "../api/types";

interface Route {
  serverId?: number;
  channelId?: number;
  conversationId?: number;
  threadId?: number;
  messageId?: number;
  inviteCode?: string;
  /** This differs for each navigation, so that following the same link twice scrolls to its message twice. */
  visit: number;
}

let visits = 0;

function currentRoute(): Route {
  const id = (name: string) => Number(location.pathname.match(`/${name}/(\\d{1,16})(/|$)`)?.[1]) || undefined;
  return {
    serverId: id("servers"),
    channelId: id("channels"),
    conversationId: id("conversations"),
    threadId: id("threads"),
    messageId: id("messages"),
    inviteCode: location.pathname.match(/^\/invite\/([^/]+)/)?.[1],
    visit: ++visits,
  };
}

export const useRoute = create(currentRoute);

let followedPath = location.pathname;

function follow(): void {
  followedPath = location.pathname;
  useRoute.setState(currentRoute());
}
addEventListener("popstate", () => location.pathname !== followedPath && follow());

/** Marks the entry in the browser's history that lets Back close a panel. It has the URL of the entry before it. */
const COVER = "cover";
export const isAtCover = () => history.state === COVER;
export const pushCover = () => isAtCover() || history.pushState(COVER, "");

export function navigate(url: string): void {
  if (url !== location.pathname) history[isAtCover() ? "replaceState" : "pushState"](null, "", url);
  follow();
}

export function redirect(url: string): void {
  history.replaceState(null, "", url);
  follow();
}

export const serverUrl = (id: number | null) => `/servers/${id}`;
export const channelUrl = ({ serverId, id }: Pick<Channel, "serverId" | "id">) =>
  `${serverUrl(serverId)}/channels/${id}`;
export const conversationUrl = (id: number | null) => `/conversations/${id}`;

function feedUrl({ serverId, channelId, conversationId }: Message): string {
  return serverId && channelId ? channelUrl({ serverId, id: channelId }) : conversationUrl(conversationId);
}

export const threadUrl = (message: Message) => `${feedUrl(message)}/threads/${message.parentId ?? message.id}`;
export const messageUrl = (message: Message) =>
  `${message.parentId ? threadUrl(message) : feedUrl(message)}/messages/${message.id}`;
