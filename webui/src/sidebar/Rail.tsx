import { Compass, Plus } from "lucide-react";
import type { Channel, Server } from "../api/types";
import { isGeneral } from "../app/feed";
import { useData } from "../app/hooks";
import { channelUrl, serverUrl } from "../app/router";
import { useUnread } from "../app/useTitle";
import { goTo, showDrawer } from "../app/view";
import { CreateServer, JoinServer } from "../dialogs/servers";
import { CHANNELS, SERVERS } from "../store/queries";
import { initialsOf } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { useDialog } from "../ui/Dialog";

export function Rail({ selected, open, narrow }: { selected?: Server; open?: Channel; narrow: boolean }) {
  const servers = useData(SERVERS) ?? [];
  const channels = useData(CHANNELS) ?? [];
  const unreadIn = useUnread(open?.id);
  const withUnread = new Set(
    channels.filter((channel) => !channel.muted && unreadIn(channel)).map(({ serverId }) => serverId),
  );
  const dialog = useDialog<"create" | "join">();

  const select = (id: number) => {
    const general = channels.find((channel) => channel.serverId === id && isGeneral(channel));
    goTo(general ? channelUrl(general) : serverUrl(id));
    // On a narrow screen the drawer stays open, because the person chooses a channel next.
    showDrawer(narrow);
  };

  return (
    <nav className="rail" aria-label="Servers">
      {servers.map(({ id, name }) => (
        <button
          key={id}
          type="button"
          className="server"
          title={name}
          aria-label={name}
          aria-current={id === selected?.id || undefined}
          aria-describedby={withUnread.has(id) ? "has-unread" : undefined}
          data-unread={withUnread.has(id) || undefined}
          data-initials={initialsOf(name)}
          onClick={() => select(id)}
        >
          <span className="unseen">{name}</span>
        </button>
      ))}
      <span id="has-unread" hidden>
        Has unread messages
      </span>
      {servers.length > 0 && <span className="rail-rule" />}
      <IconButton className="add" icon={Plus} label="Create server" onClick={() => dialog.show("create")} />
      <IconButton className="add" icon={Compass} label="Join server" onClick={() => dialog.show("join")} />
      {dialog.open === "create" && <CreateServer onClose={dialog.onClose} />}
      {dialog.open === "join" && <JoinServer onClose={dialog.onClose} />}
    </nav>
  );
}
