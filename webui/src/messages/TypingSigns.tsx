import { useEffect, useSyncExternalStore } from "react";
import type { Account } from "../api/types";
import { useSession, useTabVisible } from "../app/hooks";
import type { ListQuery } from "../store/queries";
import { fullName } from "../ui/Avatar";
import { listed } from "./text";

const MAX_NAMED = 3;

/** Says who is writing in a list. It is no live region, because a screen reader would never stop talking. */
export function TypingSigns({ query: { target } }: { query: ListQuery }) {
  const { typing } = useSession();
  const visible = useTabVisible();
  useEffect(() => (visible ? typing.watch(target) : undefined), [typing, target, visible]);
  const signs = useSyncExternalStore(typing.signs.subscribe, () => typing.signsIn(target));
  if (!signs) return null;
  const authors = signs.map(({ author }) => author);
  const verb = authors.every(({ kind }) => kind === "agent") ? "working" : "typing";
  return (
    <p className="typing">
      <b className="name">{namesOf(authors)}</b> <span>{`${authors.length > 1 ? "are" : "is"} ${verb}…`}</span>
    </p>
  );
}

function namesOf(authors: Account[]): string {
  if (authors.length > MAX_NAMED) return "Several people";
  const nameOf = (author: Account) =>
    (authors.length > 1 ? author.username : fullName(author)) + (author.kind === "agent" ? " (agent)" : "");
  return listed(authors.map(nameOf));
}
