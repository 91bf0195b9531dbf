/** The requests behind one fetch of an entry. */
import type { Http, Snapshot } from "../api/http";
import type { Channel, Inbox, Page } from "../api/types";
import { type Feed, PAGE_SIZE, type Part, pathOf } from "./queries";
import type { Entry, Fetched } from "./state";
import { LIVE_ROOM } from "./updates/feed";

const LARGEST_PAGE = 100;

export async function fetchEntry(http: Http, { query, value }: Entry, part: Part): Promise<Fetched> {
  const path = pathOf(query);
  if (query.kind === "feed") return fetchFeed(http, path, value as Feed | undefined, part);
  if (query.kind === "inbox") return fetchInbox(http, path, value as Inbox | undefined, part);
  if (query.kind !== "channels") return http.get(path);
  const channels = await http.get<Channel[]>(path);
  return { ...channels, value: channels.value.toSorted((a, b) => a.id - b.id) };
}

async function fetchFeed(http: Http, path: string, loaded: Feed | undefined, part: Part): Promise<Snapshot<Feed>> {
  const get = (query = "") => http.get<Page>(query ? `${path}?${query}` : path);
  const first = loaded?.messages[0]?.id;
  const last = loaded?.messages.at(-1)?.id;
  if (typeof part === "object") {
    const pages = await Promise.all([get(`before=${part.around + 1}`), get(`after=${part.around}`)]);
    return join(pages, { hasLater: pages[1].value.hasMore, held: true });
  }
  if (part === "earlier") return join([await get(first ? `before=${first}` : "")]);
  if (part === "later" && last) {
    const page = await get(`after=${last}`);
    return join([page], { hasLater: page.value.hasMore });
  }
  if (part !== "again" || !loaded?.held || !first || !last) return join([await get()]);

  // Someone is reading back, so all that they have loaded is fetched again.
  const pages: Snapshot<Page>[] = [];
  for (let before = loaded.hasLater ? last + 1 : undefined; ; ) {
    const page = await get(`limit=${LARGEST_PAGE}${before ? `&before=${before}` : ""}`);
    pages.unshift(page);
    before = page.value.messages[0]?.id;
    if (!page.value.hasMore || !before || before <= first) break;
  }
  return join(pages, { hasLater: loaded.hasLater, held: true });
}

/** Pages, oldest first, as one feed. It is as old as its oldest snapshot. */
function join(pages: Snapshot<Page>[], overrides: Partial<Feed> = {}): Snapshot<Feed> {
  const messages = pages.flatMap((page) => page.value.messages);
  const value: Feed = {
    messages,
    hasEarlier: pages[0]?.value.hasMore ?? false,
    hasLater: false,
    firstUnreadId: pages[0]?.value.firstUnreadId ?? null,
    room: messages.length + LIVE_ROOM,
    held: false,
    ...overrides,
  };
  return { value, seq: Math.min(...pages.map((page) => page.seq)) };
}

/** Always from the newest, since the unread count must come from the same snapshot as the first page. */
async function fetchInbox(http: Http, path: string, loaded: Inbox | undefined, part: Part): Promise<Snapshot<Inbox>> {
  const wanted = (loaded?.notifications.length ?? 0) + (part === "earlier" ? PAGE_SIZE : 0);
  const { value: inbox, seq } = await http.get<Inbox>(path);
  while (inbox.hasMore && inbox.notifications.length < wanted) {
    const { value: older } = await http.get<Inbox>(`${path}?before=${inbox.notifications.at(-1)?.id}`);
    inbox.notifications.push(...older.notifications);
    inbox.hasMore = older.hasMore;
  }
  return { value: inbox, seq };
}
