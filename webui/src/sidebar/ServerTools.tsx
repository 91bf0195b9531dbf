import { Bot, DoorOpen, Gavel, type LucideIcon, Shield, SlidersHorizontal, UserPlus, Users } from "lucide-react";
import type { Channel, Server } from "../api/types";
import { TOAST } from "../app/actions";
import { useMe } from "../app/hooks";
import { http } from "../app/http";
import { Bans } from "../dialogs/AccountLists";
import { ChannelMembers } from "../dialogs/ChannelMembers";
import { ChannelPermissions } from "../dialogs/ChannelPermissions";
import { InviteDialog } from "../dialogs/InviteDialog";
import { Roles } from "../dialogs/Roles";
import { LeaveServer } from "../dialogs/servers";
import { useDialog } from "../ui/Dialog";
import { Toggle } from "../ui/Fields";

type Tool = "Invite" | "Channel members" | "Channel permissions" | "Roles" | "Bans" | "Leave server";

export function ServerTools({ server, channel }: { server: Server; channel?: Channel }) {
  const owns = server.ownerId === useMe().id;
  const manages = server.permissions.includes("manageChannels");
  const bans = server.permissions.includes("banMembers");
  const { open, show, onClose } = useDialog<{ tool: Tool; channelId?: number }>();
  const path = `/servers/${server.id}`;

  const button = (tool: Tool, Icon: LucideIcon) => (
    <button
      type="button"
      className={tool === "Leave server" ? "row destructive" : "row"}
      onClick={() => show({ tool, channelId: channel?.id })}
    >
      <Icon aria-hidden />
      {tool}
    </button>
  );
  // If the person loses access to a channel, its dialog must not carry over to the channel that opens instead.
  const subject = manages && channel?.id === open?.channelId ? channel : undefined;

  return (
    <div className="tools">
      {server.allowAgents && (
        <p className="notice">
          <Bot aria-hidden />
          Agents are allowed in this server.
        </p>
      )}
      {owns && (
        <Toggle
          owner={TOAST}
          label="Allow agents"
          checked={server.allowAgents}
          save={(allowAgents) => http.send("PATCH", path, { allowAgents })}
        />
      )}
      {server.allowAgents && (
        <Toggle
          owner={TOAST}
          label="Show agent activity"
          checked={server.showAgents}
          save={(showAgents) => http.send("PUT", `${path}/view`, { showAgents })}
        />
      )}
      {button("Invite", UserPlus)}
      {manages && channel?.private && button("Channel members", Users)}
      {manages && channel && button("Channel permissions", SlidersHorizontal)}
      {owns && button("Roles", Shield)}
      {bans && button("Bans", Gavel)}
      {button("Leave server", DoorOpen)}

      {open?.tool === "Invite" && <InviteDialog {...{ server, owns, onClose }} />}
      {open?.tool === "Channel members" && subject && <ChannelMembers channel={subject} manages onClose={onClose} />}
      {open?.tool === "Channel permissions" && subject && <ChannelPermissions channel={subject} onClose={onClose} />}
      {open?.tool === "Roles" && owns && <Roles {...{ server, onClose }} />}
      {open?.tool === "Bans" && bans && <Bans {...{ server, onClose }} />}
      {open?.tool === "Leave server" && <LeaveServer {...{ server, onClose }} />}
    </div>
  );
}
