import { Crown, Ellipsis, Pencil, ScrollText, Tags, Timer, Trash2, Users, Webhook } from "lucide-react";
import type { Channel, Server } from "../api/types";
import { deferred } from "../app/deferring";
import { isGeneral } from "../app/feed";
import { useMe } from "../app/hooks";
import { showPanel } from "../app/view";
import { ChannelMembers } from "../dialogs/ChannelMembers";
import { DeleteChannel, DescribeChannel, RenameChannel } from "../dialogs/channels";
import { DeleteServer, HandOver, RenameServer } from "../dialogs/servers";
import { useDialog } from "../ui/Dialog";
import { Menu, MenuItem, MenuRule } from "../ui/Menu";

const Timeouts = deferred("Timeouts");
const Webhooks = deferred("Webhooks");

type Choice =
  | "access"
  | "describe"
  | "webhooks"
  | "timeouts"
  | "renameChannel"
  | "deleteChannel"
  | "rename"
  | "handOver"
  | "delete";

/** The menu of rarely used actions on a server or its open channel. */
export function ServerMenu({ server, channel }: { server: Server; channel?: Channel }) {
  const owns = server.ownerId === useMe().id;
  const manages = server.permissions.includes("manageChannels");
  const describable = manages && channel;
  const changeable = describable && !isGeneral(channel);
  const hookable = describable && !channel.private && server.showAgents;
  const removes = server.permissions.includes("removeMembers");
  const bans = server.permissions.includes("banMembers");
  const onlooker = !manages && channel?.private;
  const { open, show, onClose } = useDialog<{ choice: Choice; channelId?: number }>();
  if (!describable && !onlooker && !removes && !bans) return null;

  const choose = (choice: Choice) => () => show({ choice, channelId: channel?.id });
  const subject = channel?.id === open?.channelId ? channel : undefined;
  return (
    <>
      <Menu align="end" icon={Ellipsis} label="More options">
        {onlooker && (
          <MenuItem icon={Users} onSelect={choose("access")}>
            See who has access
          </MenuItem>
        )}
        {describable && (
          <MenuItem icon={Tags} onSelect={choose("describe")}>
            Topic and category
          </MenuItem>
        )}
        {hookable && (
          <MenuItem icon={Webhook} onSelect={choose("webhooks")}>
            Webhooks
          </MenuItem>
        )}
        {changeable && (
          <>
            <MenuItem icon={Pencil} onSelect={choose("renameChannel")}>
              Rename channel
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={choose("deleteChannel")}>
              Delete channel
            </MenuItem>
          </>
        )}
        {(describable || onlooker) && (removes || bans) && <MenuRule />}
        {removes && (
          <MenuItem icon={Timer} onSelect={choose("timeouts")}>
            Timeouts
          </MenuItem>
        )}
        {bans && (
          <MenuItem icon={ScrollText} onSelect={() => showPanel({ kind: "audit", of: server.id })}>
            Audit log
          </MenuItem>
        )}
        {owns && (
          <>
            <MenuRule />
            <MenuItem icon={Pencil} onSelect={choose("rename")}>
              Rename server
            </MenuItem>
            <MenuItem icon={Crown} onSelect={choose("handOver")}>
              Hand over server
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={choose("delete")}>
              Delete server
            </MenuItem>
          </>
        )}
      </Menu>
      {open?.choice === "access" && subject && <ChannelMembers channel={subject} manages={manages} onClose={onClose} />}
      {open?.choice === "describe" && subject && <DescribeChannel channel={subject} onClose={onClose} />}
      {open?.choice === "webhooks" && hookable && subject && <Webhooks channel={subject} onClose={onClose} />}
      {open?.choice === "timeouts" && removes && <Timeouts {...{ server, onClose }} />}
      {open?.choice === "renameChannel" && subject && <RenameChannel channel={subject} onClose={onClose} />}
      {open?.choice === "deleteChannel" && subject && <DeleteChannel channel={subject} onClose={onClose} />}
      {open?.choice === "rename" && <RenameServer {...{ server, onClose }} />}
      {open?.choice === "handOver" && <HandOver {...{ server, onClose }} />}
      {open?.choice === "delete" && <DeleteServer {...{ server, onClose }} />}
    </>
  );
}
