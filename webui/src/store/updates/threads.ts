/** How followed threads, with their unread counts, follow events. No event counts replies, so they are counted here. */
import type { Account, Event, Follow, Thread, Threads } from "../../api/types";
import { removeWhere } from "./arrays";
import { updateAllFound } from "./found";

/** The parent of the thread that an event is about. */
export function threadOf(event: Event): number | null {
  if (event.type === "message.created") return event.message.parentId;
  if (event.type === "message.deleted") return event.parentId;
  return event.type === "thread.read" || event.type === "follow.updated" ? event.messageId : null;
}

export const loadedThread = ({ threads }: Threads, parentId: number | null | undefined) =>
  threads.find(({ message }) => message.id === parentId);

export const follows = (list: Threads, parentId: number) =>
  list.olderIds.includes(parentId) || loadedThread(list, parentId) !== undefined;

export function updateFollow(follow: Follow, event: Event, parentId: number, me: Account): Follow {
  if (threadOf(event) !== parentId) return follow;
  return event.type === "follow.updated" ? { ...follow, following: event.following } : count(follow, event, me);
}

export function updateThreads(list: Threads, event: Event, me: Account): Threads {
  if (event.type === "follow.updated") {
    const others = list.olderIds.filter((id) => id !== event.messageId);
    // A thread counts as followed before the refetch brings it, since the reply that caused this comes next.
    if (event.following) return { ...list, olderIds: [...others, event.messageId] };
    const kept = removeWhere(list.threads, ({ message }) => message.id === event.messageId);
    return withThreads({ ...list, olderIds: others }, kept);
  }
  const thread = loadedThread(list, threadOf(event));
  if (!thread) return withThreads(list, updateAllFound(list.threads, event));
  const counted = count(thread, event, me);
  if (event.type !== "message.created" || event.message.blocked || event.message.id <= thread.latestId) {
    return counted === thread ? list : withThreads(list, list.threads.with(list.threads.indexOf(thread), counted));
  }
  const others = list.threads.filter((other) => other !== thread);
  const moved = [{ ...counted, latestId: event.message.id }, ...others].sort((a, b) => b.latestId - a.latestId);
  return withThreads(list, moved);
}

/** The total also counts threads that aren't loaded, so it moves by as much as the loaded ones' count does. */
function withThreads(list: Threads, threads: Thread[]): Threads {
  if (threads === list.threads) return list;
  const unreadIn = (some: Thread[]) => some.filter(({ unread }) => unread).length;
  return { ...list, threads, unread: list.unread + unreadIn(threads) - unreadIn(list.threads) };
}

function count<T extends Thread | Follow>(state: T, event: Event, me: Account): T {
  if (event.type === "thread.read") return { ...state, unread: event.unread, lastReadId: event.lastReadId };
  if (event.type !== "message.created" || event.message.blocked) return state;
  const { id, author } = event.message;
  return author?.id === me.id ? { ...state, unread: 0, lastReadId: id } : { ...state, unread: state.unread + 1 };
}
