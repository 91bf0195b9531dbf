import { Ban, Gavel, Timer } from "lucide-react";
import type { ReactNode } from "react";
import type { Account, Ban as Banned, Server } from "../api/types";
import { attempt, DIALOG } from "../app/actions";
import { useEntry } from "../app/hooks";
import { http } from "../app/http";
import { momentOf } from "../messages/time";
import { BLOCKS, pathOf, type QueryOf } from "../store/queries";
import { Button } from "../ui/Button";
import { type Closable, Dialog } from "../ui/Dialog";
import { Empty, Waiting } from "../ui/States";
import { Person } from "./Person";
import { liftTimeout } from "./sanctions";

export function Bans({ server, onClose }: Closable & { server: Server }) {
  return (
    <Dialog title="Bans" description="These people can't come back, even with an invitation." onClose={onClose}>
      <Liftable query={{ kind: "bans", serverId: server.id }} lift="Unban">
        <Empty icon={Gavel}>Nobody is kept out.</Empty>
      </Liftable>
    </Dialog>
  );
}

export function Timeouts({ server, onClose }: Closable & { server: Server }) {
  const entry = useEntry({ kind: "timeouts", serverId: server.id });
  return (
    <Dialog title="Timeouts" description="These people can read, but can't send, edit or react." onClose={onClose}>
      {!entry?.value && <Waiting entry={entry} rows={2} />}
      {entry?.value?.length === 0 && <Empty icon={Timer}>Nobody is timed out.</Empty>}
      <ul className="items">
        {entry?.value?.map(({ account, until, reason }) => (
          <Person key={account.id} account={account} notes={[`Until ${momentOf(until)}`, reason]}>
            <Button onClick={() => liftTimeout(server, account)}>Lift</Button>
          </Person>
        ))}
      </ul>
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
      {entry.value.map((account: Account & Partial<Banned>) => (
        <Person key={account.id} account={account} notes={[account.reason]}>
          <Button onClick={() => attempt(DIALOG, () => http.send("DELETE", `${pathOf(query)}/${account.id}`))}>
            {lift}
          </Button>
        </Person>
      ))}
    </ul>
  );
}
