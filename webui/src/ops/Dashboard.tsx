import { LogOut } from "lucide-react";
import { Logo } from "../screens/Splash";
import { Toast } from "../ui/Alert";
import { IconButton } from "../ui/Button";
import { AccountDialog } from "./AccountDialog";
import { Accounts, OfflineAgents } from "./Accounts";
import { Charts } from "./Charts";
import { ConnectionBrowser } from "./ConnectionBrowser";
import { CreateAgent } from "./CreateAgent";
import { RecentDisconnects } from "./Disconnects";
import { Health } from "./Health";
import { useOverview } from "./live";
import { signOut, useOperator } from "./operator";
import { Processes } from "./Processes";
import { Restarts } from "./Restarts";
import { SecretTray } from "./Secrets";

export function Dashboard() {
  const { value: overview, stale, refusal } = useOverview();
  const account = useOperator((operator) => operator.account);
  return (
    <div className="ops">
      <header>
        <Logo />
        <h1>
          Hearth <span>operations</span>
        </h1>
        <Health overview={overview} stale={stale} refusal={refusal} />
        <CreateAgent />
        <IconButton icon={LogOut} label="Sign out" onClick={signOut} />
      </header>
      {overview && (
        <main data-stale={stale}>
          <Charts overview={overview} />
          <ConnectionBrowser />
          <div className="aside">
            <Processes overview={overview} />
            <Restarts restarts={overview.restarts} />
            <RecentDisconnects />
            <OfflineAgents />
            <Accounts />
          </div>
        </main>
      )}
      {account && <AccountDialog key={account.id} account={account} />}
      <SecretTray />
      <Toast />
    </div>
  );
}
