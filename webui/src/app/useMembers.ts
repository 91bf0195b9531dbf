import { useEffect } from "react";
import type { MemberList, QueryOf } from "../store/queries";
import type { Entry } from "../store/state";
import { useEntry, useSession, useStable } from "./hooks";

/** The start of a member list, kept live. Further pages are fetched for as long as `isEnough` says no. */
export function useMembers(
  given: QueryOf<"members"> | null,
  isEnough: (list: MemberList) => boolean,
): Entry<"members"> | undefined {
  const { loader } = useSession();
  const query = useStable(given);
  const entry = useEntry(query);
  const short = entry?.value?.hasMore && !entry.fetch && !entry.error && !isEnough(entry.value);
  useEffect(() => {
    if (query && short) void loader.load(query, "later");
  }, [loader, query, short]);
  return entry;
}
