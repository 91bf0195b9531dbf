import { useEffect } from "react";
import type { Account } from "../api/types";
import { useSession, useTabVisible } from "../app/hooks";
import type { ListQuery } from "../store/queries";
import { Name } from "../ui/Avatar";
import { listed } from "./text";
import { useSigns } from "./useSigns";

const MAX_NAMED = 3;

/** Says which people are typing in a list. It is no live region, because a screen reader would never stop talking. */
export function TypingSigns({ query: { target } }: { query: ListQuery }) {
  const { typing } = useSession();
  const visible = useTabVisible();
  useEffect(() => (visible ? typing.watch(target) : undefined), [typing, target, visible]);
  const authors = useSigns(target, "human").map(({ author }) => author);
  if (!authors.length) return null;
  return (
    <p className="typing">
      <Names authors={authors} /> <span>{`${authors.length > 1 ? "are" : "is"} typing…`}</span>
    </p>
  );
}

function Names({ authors }: { authors: Account[] }) {
  const [first, second] = authors;
  if (first && !second) return <Name account={first} />;
  const names = authors.map(({ username }) => username);
  return <span className="name">{authors.length > MAX_NAMED ? "Several people" : listed(names)}</span>;
}
