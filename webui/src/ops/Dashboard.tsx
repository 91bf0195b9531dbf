import { LogOut } from "lucide-react";
import { Logo } from "../screens/Splash";
import { Toast } from "../ui/Alert";
import { IconButton } from "../ui/Button";
import { AccountDialog } from "./AccountDialog";
import { Accounts, OfflineAgents } from "./Accounts";
import { Charts } from "./Charts";
import { ConnectionBrowser } from "./ConnectionBrowser";
import { Disconnects } from "./Disconnects";
import { counted } from "./format";
import { useOverview } from "./live";
import { signOut, useOperator } from "./operator";
import { Processes } from "./Processes";
import { Card, Pill } from "./parts";
import { CreateAgent } from "./tokens";
import type { Overview } from "./types";

function Health({ overview, trouble }: { overview?: Overview; trouble?: string }) {
  if (trouble) return <Pill tone="red">Not live: {trouble}</Pill>;
  if (!overview) return <Pill tone="grey">Loading</Pill>;
  const silent = overview.processes.filter(({ responding }) => !responding);
  if (silent.length) return <Pill tone="red">Not responding: {silent.map(({ type }) => type).join(", ")}</Pill>;
  if (!overview.processes.some(({ type }) => type === "gateway")) return <Pill tone="red">No gateway is running</Pill>;
  return <Pill tone="green">Live</Pill>;
}

export function Dashboard() {
  const { value: overview, refusal } = useOverview();
  const account = useOperator((operator) => operator.account);
  return (
    <div className="ops">
      <header>
        <Logo />
        <h1>
          Hearth <span>operations</span>
        </h1>
        <p role="status">
          <Health overview={overview} trouble={refusal?.message} />
        </p>
        <CreateAgent />
        <IconButton icon={LogOut} label="Sign out" onClick={signOut} />
      </header>
      {overview && (
        <main>
          <Charts overview={overview} />
          <ConnectionBrowser />
          <div className="aside">
            <Card title="Processes" note={counted(new Set(overview.processes.map(({ host }) => host)).size, "host")}>
              <Processes processes={overview.processes} />
            </Card>
            <Card title="Recent disconnects">
              <Disconnects disconnects={overview.disconnects} />
            </Card>
            <OfflineAgents />
            <Accounts />
          </div>
        </main>
      )}
      {account && <AccountDialog key={account.id} account={account} />}
      <Toast />
    </div>
  );
}
