import { Bot, DoorOpen, Gavel, type LucideIcon, Shield, SlidersHorizontal, UserPlus, Users } from "lucide-react";
import { useState } from "react";
import { setShowAgents } from "../agents/Showing";
import type { Channel, Server } from "../api/types";
import { TOAST } from "../app/actions";
import { deferred } from "../app/deferring";
import { useMe } from "../app/hooks";
import { http } from "../app/http";
import { ChannelMembers } from "../dialogs/ChannelMembers";
import { Roles } from "../dialogs/Roles";
import { HandOver, LeaveServer } from "../dialogs/servers";
import { IconButton } from "../ui/Button";
import { Toggle } from "../ui/Fields";

const Bans = deferred("Bans");
const ChannelPermissions = deferred("ChannelPermissions");
const InviteDialog = deferred("InviteDialog");

type Tool = "Invite" | "Channel members" | "Channel permissions" | "Roles" | "Bans" | "Leave server" | "Hand over";

export function ServerTools({ server, channel }: { server: Server; channel?: Channel }) {
  const owns = server.ownerId === useMe().id;
  const manages = server.permissions.includes("manageChannels");
  const bans = server.permissions.includes("banMembers");
  const [open, show] = useState<{ tool: Tool; channelId?: number }>();
  // A dialog that gives way to another reports its own closing late, which must not close the other.
  const onClose = () => show((current) => (current === open ? undefined : current));

  const button = (tool: Tool, icon: LucideIcon) => (
    <IconButton
      icon={icon}
      label={tool}
      danger={tool === "Leave server"}
      onClick={() => show({ tool, channelId: channel?.id })}
    />
  );
  // If the person loses access to a channel, its dialog must not carry over to the channel that opens instead.
  const subject = manages && channel?.id === open?.channelId ? channel : undefined;

  return (
    <div className="tools">
      {server.allowAgents && (
        <div className="notice">
          <p>
            <Bot aria-hidden />
            Agents are allowed in this server.
          </p>
          <Toggle
            owner={TOAST}
            label="Show agent activity"
            checked={server.showAgents}
            save={(showAgents) => setShowAgents(server, showAgents)}
          />
        </div>
      )}
      <div className="tool-row">
        <button type="button" className="row" onClick={() => show({ tool: "Invite" })}>
          <UserPlus aria-hidden />
          Invite
        </button>
        {manages && channel?.private && button("Channel members", Users)}
        {manages && channel && button("Channel permissions", SlidersHorizontal)}
        {owns && button("Roles", Shield)}
        {bans && button("Bans", Gavel)}
        {button("Leave server", DoorOpen)}
      </div>
      {owns && (
        <Toggle
          owner={TOAST}
          label="Allow agents"
          hint={server.allowAgents ? "Turning this off removes every agent." : undefined}
          checked={server.allowAgents}
          save={(allowAgents) => http.send("PATCH", `/servers/${server.id}`, { allowAgents })}
        />
      )}

      {open?.tool === "Invite" && <InviteDialog {...{ server, owns, onClose }} />}
      {open?.tool === "Channel members" && subject && <ChannelMembers channel={subject} manages onClose={onClose} />}
      {open?.tool === "Channel permissions" && subject && <ChannelPermissions channel={subject} onClose={onClose} />}
      {open?.tool === "Roles" && owns && <Roles {...{ server, onClose }} />}
      {open?.tool === "Bans" && bans && <Bans {...{ server, onClose }} />}
      {open?.tool === "Leave server" && (
        <LeaveServer {...{ server, onClose }} onHandOver={() => show({ tool: "Hand over" })} />
      )}
      {open?.tool === "Hand over" && owns && <HandOver {...{ server, onClose }} />}
    </div>
  );
}
