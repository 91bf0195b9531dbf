/** The requests behind one fetch of an entry. */
import { asRefusal, type Reader, type Snapshot, unreachable } from "../api/http";
import type { Channel, Inbox, Member, Page } from "../api/types";
import { type MemberList, type MessageList, membersPath, PAGE_SIZE, type Part, pathOf, type QueryOf } from "./queries";
import type { Entry, Fetched } from "./state";
import { LIVE_ROOM } from "./updates/list";

const MAX_PAGE_SIZE = 100;
const MAX_MEMBERS_PAGE_SIZE = 1000;

export async function fetchEntry(reader: Reader, { query, value }: Entry, part: Part): Promise<Fetched> {
  const path = pathOf(query);
  if (query.kind === "list") return fetchList(reader, path, value as MessageList | undefined, part);
  if (query.kind === "inbox") return fetchInbox(reader, path, value as Inbox | undefined, part);
  if (query.kind === "members")
    return fetchMembers(reader, query, (value as MemberList | undefined)?.members ?? [], part);
  if (query.kind !== "channels") return reader.get(path);
  const channels = await reader.get<Channel[]>(path);
  return { ...channels, value: channels.value.toSorted((a, b) => a.id - b.id) };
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

/** Always starts at the newest page, because the unread count must come from the same snapshot as that page. */
async function fetchInbox(
  reader: Reader,
  path: string,
  loaded: Inbox | undefined,
  part: Part,
): Promise<Snapshot<Inbox>> {
  const wanted = (loaded?.notifications.length ?? 0) + (part === "earlier" ? PAGE_SIZE : 0);
  const { value: inbox, seq } = await reader.get<Inbox>(path);
  while (inbox.hasMore && inbox.notifications.length < wanted) {
    const { value: older } = await reader.get<Inbox>(`${path}?before=${inbox.notifications.at(-1)?.id}`);
    inbox.notifications.push(...older.notifications);
    inbox.hasMore = older.hasMore;
  }
  return { value: inbox, seq };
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
