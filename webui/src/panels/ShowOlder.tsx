import { useSession } from "../app/hooks";
import type { Query } from "../store/queries";
import { Button } from "../ui/Button";
import { keepsFocus } from "./Panel";

/** Adds a page to a list that is newest first. */
export function ShowOlder({ query }: { query: Query }) {
  const { loader } = useSession();
  return (
    <div ref={keepsFocus} className="log-more">
      <Button onClick={() => loader.load(query, "earlier")}>Show older</Button>
    </div>
  );
}
