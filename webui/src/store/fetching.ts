/** The requests behind one fetch of an entry. */
import { asRefusal, type Reader, type Snapshot, unreachable } from "../api/http";
import type { Audit, Channel, FoundPage, Inbox, Member, Page, Reports, Threads } from "../api/types";
import {
  type MemberList,
  type MessageList,
  membersPath,
  PAGE_SIZE,
  type Part,
  pathOf,
  type QueryOf,
  withParameters,
} from "./queries";
import type { Entry, Fetched } from "./state";
import { LIVE_ROOM } from "./updates/list";
import { loadedThread } from "./updates/threads";

const MAX_PAGE_SIZE = 100;
const MAX_MEMBERS_PAGE_SIZE = 1000;

export async function fetchEntry(reader: Reader, { query, value }: Entry, part: Part): Promise<Fetched> {
  const path = pathOf(query);
  const newest = <V extends { hasMore: boolean }, I>(paging: Paging<V, I>) =>
    fetchNewest(reader, path, value as V | undefined, part, paging);
  switch (query.kind) {
    case "list":
      return fetchList(reader, path, value as MessageList | undefined, part);
    case "members":
      return fetchMembers(reader, query, (value as MemberList | undefined)?.members ?? [], part);
    case "threads":
      return fetchThreads(reader, path, value as Threads | undefined, part);
    case "inbox":
      return newest({ items: (page: Inbox) => page.notifications, cursor: byId });
    case "reports":
      return newest({ items: (page: Reports) => page.reports, cursor: byId });
    case "audit":
      return newest({ items: (page: Audit) => page.entries, cursor: byId });
    case "words":
      return newest({ items: (page: FoundPage) => page.results, cursor: (found) => found.message.id });
    case "channels": {
      const channels = await reader.get<Channel[]>(path);
      return { ...channels, value: channels.value.toSorted((a, b) => a.id - b.id) };
    }
    default:
      return reader.get(path);
  }
}

async function fetchList(
  reader: Reader,
  path: string,
  loaded: MessageList | undefined,
  part: Part,
): Promise<Snapshot<MessageList>> {
  const get = (query = "") => reader.get<Page>(query ? `${path}?${query}` : path);
  const first = loaded?.messages[0]?.id;
  const last = loaded?.messages.at(-1)?.id;
  if (typeof part === "object") {
    const pages = await Promise.all([get(`before=${part.around + 1}`), get(`after=${part.around}`)]);
    return joinPages(pages, { hasLater: pages[1].value.hasMore, held: true });
  }
  if (part === "earlier") return joinPages([await get(first ? `before=${first}` : "")]);
  if (part === "later" && last) {
    const page = await get(`after=${last}`);
    return joinPages([page], { hasLater: page.value.hasMore });
  }
  if (part !== "again" || !loaded?.held || !first || !last) return joinPages([await get()]);

  // The person is reading older messages, so everything that they have loaded is fetched again.
  const pages: Snapshot<Page>[] = [];
  for (let before = loaded.hasLater ? last + 1 : undefined; ; ) {
    const page = await get(`limit=${MAX_PAGE_SIZE}${before ? `&before=${before}` : ""}`);
    pages.unshift(page);
    before = page.value.messages[0]?.id;
    if (!page.value.hasMore || !before || before <= first) break;
  }
  return joinPages(pages, { hasLater: loaded.hasLater, held: true });
}

/**
 * Joins pages, given oldest first, into one list. The list takes the lowest of their seqs, so that it misses no event.
 */
function joinPages(pages: Snapshot<Page>[], overrides: Partial<MessageList> = {}): Snapshot<MessageList> {
  const messages = pages.flatMap((page) => page.value.messages);
  const value: MessageList = {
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

/** Where the items of a page that is newest first are, and the cursor that follows each. */
interface Paging<V, I> {
  items(page: V): I[];
  cursor(item: I): number;
}

const byId = ({ id }: { id: number }) => id;

/**
 * Fetches as many items as are loaded, and for `earlier` a page more. It always starts at the newest page, because a
 * count must come from the same snapshot as that page.
 */
async function fetchNewest<V extends { hasMore: boolean }, I>(
  reader: Reader,
  path: string,
  loaded: V | undefined,
  part: Part,
  { items, cursor }: Paging<V, I>,
): Promise<Snapshot<V>> {
  const wanted = (loaded ? items(loaded).length : 0) + (part === "earlier" ? PAGE_SIZE : 0);
  const { value, seq } = await reader.get<V>(path);
  const all = items(value);
  for (let last = all.at(-1); last && value.hasMore && all.length < wanted; last = all.at(-1)) {
    const { value: older } = await reader.get<V>(withParameters(path, { before: cursor(last) }));
    all.push(...items(older));
    value.hasMore = older.hasMore;
  }
  return { value, seq };
}

async function fetchThreads(reader: Reader, path: string, loaded: Threads | undefined, part: Part) {
  const { value, seq } = await fetchNewest(reader, path, loaded, part, {
    items: (page: Threads) => page.threads,
    cursor: (thread) => thread.latestId,
  });
  // The first page's ids are kept, since a thread that gets a reply meanwhile is on none of the later pages.
  return { value: { ...value, olderIds: value.olderIds.filter((id) => !loadedThread(value, id)) }, seq };
}

/** Fetches the next page, or else as many members as are loaded. Pages take the lowest seq, as a list's do. */
async function fetchMembers(
  reader: Reader,
  query: QueryOf<"members">,
  loaded: Member[],
  part: Part,
): Promise<Snapshot<MemberList>> {
  const wanted = part === "later" ? query.pageSize : Math.max(query.pageSize, loaded.length);
  const members: Member[] = [];
  let seq = Number.POSITIVE_INFINITY;
  for (let after = part === "later" ? loaded.at(-1)?.id : undefined; ; after = members.at(-1)?.id) {
    const pageSize = Math.min(MAX_MEMBERS_PAGE_SIZE, wanted - members.length);
    const page = await reader.get<Member[]>(membersPath({ ...query, pageSize }, after)).catch((error) => {
      // The cursor's account has just been deleted. This counts as transient, because a retry has another cursor.
      throw after && asRefusal(error).status === 400 ? unreachable() : error;
    });
    members.push(...page.value);
    seq = Math.min(seq, page.seq);
    const hasMore = page.value.length === pageSize;
    if (!hasMore || members.length === wanted) return { value: { members, hasMore }, seq };
  }
}
