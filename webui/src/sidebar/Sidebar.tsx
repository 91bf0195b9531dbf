import type { Whereabouts } from "../app/feed";
import { AccountBar } from "./AccountBar";
import { ChannelList, ConversationList } from "./Feeds";
import { PanelButtons } from "./PanelButtons";
import { SearchBox } from "./SearchBox";
import { ServerMenu } from "./ServerMenu";
import { ServerTools } from "./ServerTools";

export function Sidebar({ server, channel, conversation }: Whereabouts) {
  return (
    <section className="sidebar" aria-label="Sidebar">
      <header className="bar">
        <h2 dir="auto">{server?.name ?? "Hearth"}</h2>
        {server && <ServerMenu key={server.id} server={server} channel={channel} />}
      </header>
      <SearchBox />
      <PanelButtons server={server} />
      <div className="sidebar-feeds">
        {server && <ChannelList key={server.id} server={server} open={channel} />}
        <ConversationList open={conversation} />
      </div>
      {server && <ServerTools key={server.id} server={server} channel={channel} />}
      <AccountBar />
    </section>
  );
}
