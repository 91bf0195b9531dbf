import { Crown, Ellipsis, Pencil, Trash2, Users } from "lucide-react";
import type { Channel, Server } from "../api/types";
import { isGeneral } from "../app/feed";
import { useMe } from "../app/hooks";
import { ChannelMembers } from "../dialogs/ChannelMembers";
import { DeleteChannel, RenameChannel } from "../dialogs/channels";
import { DeleteServer, HandOver, RenameServer } from "../dialogs/servers";
import { IconButton } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { Menu, MenuItem, MenuRule } from "../ui/Menu";

type Choice = "access" | "renameChannel" | "deleteChannel" | "rename" | "handOver" | "delete";

/** The menu of rarely used actions on a server or its open channel. */
export function ServerMenu({ server, channel }: { server: Server; channel?: Channel }) {
  const owns = server.ownerId === useMe().id;
  const manages = server.permissions.includes("manageChannels");
  const changeable = manages && channel && !isGeneral(channel);
  const onlooker = !manages && channel?.private;
  const { open, show, onClose } = useDialog<{ choice: Choice; channelId?: number }>();
  if (!owns && !changeable && !onlooker) return null;

  const choose = (choice: Choice) => () => show({ choice, channelId: channel?.id });
  const subject = channel?.id === open?.channelId ? channel : undefined;
  return (
    <>
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More options" />}>
        {onlooker && (
          <MenuItem icon={Users} onSelect={choose("access")}>
            See who has access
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
        {changeable && owns && <MenuRule />}
        {owns && (
          <>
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
      {open?.choice === "renameChannel" && subject && <RenameChannel channel={subject} onClose={onClose} />}
      {open?.choice === "deleteChannel" && subject && <DeleteChannel channel={subject} onClose={onClose} />}
      {open?.choice === "rename" && <RenameServer {...{ server, onClose }} />}
      {open?.choice === "handOver" && <HandOver {...{ server, onClose }} />}
      {open?.choice === "delete" && <DeleteServer {...{ server, onClose }} />}
    </>
  );
}
