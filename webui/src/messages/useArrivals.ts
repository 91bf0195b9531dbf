import { useEffect, useState } from "react";
import { useSession } from "../app/hooks";
import { CHANNELS, CONVERSATIONS, type ListQuery } from "../store/queries";
import { dataOf, type State } from "../store/state";

/** Counts the messages from others that have arrived in a list since `counting` became true. */
export function useArrivals(query: ListQuery, counting: boolean): number {
  const { store } = useSession();
  const [count, setCount] = useState(0);
  useEffect(() => {
    if (!counting) return setCount(0);
    return store.subscribe((now, before) => setCount((sum) => sum + arrivedBetween(before, now, query)));
  }, [store, query, counting]);
  return count;
}

function arrivedBetween(before: State, now: State, query: ListQuery): number {
  const [old, list] = [dataOf(before, query), dataOf(now, query)];
  if (!old || !list) return 0;
  // A list that ends in the past isn't given new messages, so only its feed's unread count tells of them.
  if (old.hasLater || list.hasLater) return Math.max(0, unreadIn(now, query) - unreadIn(before, query));
  const lastId = old.messages.at(-1)?.id ?? 0;
  return list.messages.filter(({ id, author }) => id > lastId && author && author.id !== now.me.id).length;
}

function unreadIn(state: State, { target }: ListQuery): number {
  if ("channelId" in target) return dataOf(state, CHANNELS)?.find(({ id }) => id === target.channelId)?.unread ?? 0;
  if ("parentId" in target) return 0;
  return dataOf(state, CONVERSATIONS)?.find(({ id }) => id === target.conversationId)?.unread ?? 0;
}
