import { Ban, Gavel } from "lucide-react";
import type { ReactNode } from "react";
import type { Account, Server } from "../api/types";
import { attempt, DIALOG } from "../app/actions";
import { useEntry } from "../app/hooks";
import { http } from "../app/http";
import { BLOCKS, pathOf, type QueryOf } from "../store/queries";
import { Avatar, Name } from "../ui/Avatar";
import { Button } from "../ui/Button";
import { type Closable, Dialog } from "../ui/Dialog";
import { Empty, Waiting } from "../ui/States";

export function Bans({ server, onClose }: Closable & { server: Server }) {
  return (
    <Dialog title="Bans" description="These people can't come back, even with an invitation." onClose={onClose}>
      <Liftable query={{ kind: "bans", serverId: server.id }} lift="Unban">
        <Empty icon={Gavel}>Nobody is kept out.</Empty>
      </Liftable>
    </Dialog>
  );
}

export function BlockedAccounts({ onClose }: Closable) {
  return (
    <Dialog title="Blocked accounts" description="You don't see what these people write." onClose={onClose}>
      <Liftable query={BLOCKS} lift="Unblock">
        <Empty icon={Ban}>There's nobody here.</Empty>
      </Liftable>
    </Dialog>
  );
}

/** `children` is shown when there are no accounts. */
function Liftable({ query, lift, children }: { query: QueryOf<"bans" | "blocks">; lift: string; children: ReactNode }) {
  const entry = useEntry(query);
  if (!entry?.value) return <Waiting entry={entry} rows={2} />;
  if (!entry.value.length) return children;
  return (
    <ul className="items">
      {entry.value.map((account) => (
        <Person key={account.id} account={account}>
          <Button onClick={() => attempt(DIALOG, () => http.send("DELETE", `${pathOf(query)}/${account.id}`))}>
            {lift}
          </Button>
        </Person>
      ))}
    </ul>
  );
}

export function Person({ account, children }: { account: Account; children: ReactNode }) {
  return (
    <li>
      <Avatar account={account} />
      <span className="label">
        <Name account={account} />
      </span>{" "}
      {children}
    </li>
  );
}
