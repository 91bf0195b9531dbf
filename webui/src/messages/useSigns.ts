import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import type { Account, DraftFrame, Target } from "../api/types";
import { useSession } from "../app/hooks";

/** The drafts of the people, or else of the agents, who are writing in a list. */
export function useSigns(target: Target, kind: Account["kind"]): DraftFrame[] {
  const { typing } = useSession();
  return useStore(
    typing.signs,
    useShallow(() => typing.signsIn(target)?.filter(({ author }) => author.kind === kind) ?? []),
  );
}
