import { Ban, Ellipsis, Flag, Link, MessageSquareReply, Pencil, Pin, PinOff, SmilePlus, Trash2 } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { PALETTE } from "../api/text.json";
import type { Message } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { rescueFocus } from "../app/focus";
import { useMe, useServer, useSession } from "../app/hooks";
import { http } from "../app/http";
import { messageUrl, threadUrl } from "../app/router";
import { goTo, moderate, setEditing } from "../app/view";
import { BlockAccount, canBlock } from "../dialogs/blocking";
import { DeleteMessage } from "../dialogs/messages";
import { sanctionsFor } from "../dialogs/sanctions";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { useCopy } from "../ui/useCopy";
import { toggleReaction } from "./Reactions";

export const openThread = (message: Message) => goTo(threadUrl(message));

export const setPinned = ({ id }: Message, pinned: boolean) =>
  attempt(TOAST, () => http.send(pinned ? "PUT" : "DELETE", `/messages/${id}/pin`));

interface Props {
  id: string;
  message: Message;
  canDelete: boolean;
  isParent?: boolean;
  /** Tells the row that a menu or dialog is open, so that it keeps these buttons even when the pointer leaves. */
  onEngage(engaged: boolean): void;
}

export function MessageActions({ id, message, canDelete, isParent, onEngage }: Props) {
  const session = useSession();
  const me = useMe();
  const { author, pinned } = message;
  const server = useServer(message.serverId);
  const mine = author?.id === me.id;
  const mayPin = canDelete || message.conversationId !== null;
  const mayReport = server && !mine;
  const [asking, setAsking] = useState<"delete" | "block" | null>(null);
  const { icon: copyIcon, copy } = useCopy(Link);
  const engage = (engaged: boolean) => {
    onEngage(engaged);
    if (!engaged) rescueFocus(document.getElementById(id));
  };
  const ask = (question: typeof asking) => {
    setAsking(question);
    engage(question !== null);
  };
  return (
    <div className="message-actions">
      {!message.deleted && !server?.timeout && (
        <Menu
          className="palette"
          side="top"
          align="end"
          icon={SmilePlus}
          label="Add reaction"
          onOpenChange={engage}
          onKeyDown={moveSideways}
        >
          {PALETTE.map((emoji) => (
            <MenuItem key={emoji} onSelect={() => toggleReaction(session, message, emoji)}>
              {emoji}
            </MenuItem>
          ))}
        </Menu>
      )}
      {message.channelId && !message.parentId && !isParent && (
        <IconButton icon={MessageSquareReply} label="Reply in thread" onClick={() => openThread(message)} />
      )}
      <IconButton icon={copyIcon} label="Copy link" onClick={() => copy(location.origin + messageUrl(message))} />
      {mine && !server?.timeout && <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(id)} />}
      {author && canBlock(me, author) && (
        <IconButton icon={Ban} label="Block author" danger onClick={() => ask("block")} />
      )}
      {(mine || canDelete) && !message.deleted && (
        <IconButton icon={Trash2} label="Delete" danger onClick={() => ask("delete")} />
      )}
      {(mayPin || mayReport) && !message.deleted && (
        <Menu align="end" icon={Ellipsis} label="More actions" onOpenChange={engage}>
          {mayPin && (
            <MenuItem icon={pinned ? PinOff : Pin} onSelect={() => setPinned(message, !pinned)}>
              {pinned ? "Unpin" : "Pin"}
            </MenuItem>
          )}
          {mayReport && (
            <MenuItem icon={Flag} onSelect={() => moderate({ kind: "report", serverId: server.id, message })}>
              Report
            </MenuItem>
          )}
          {sanctionsFor(server, me, author).map(({ label, icon, ask }) => (
            <MenuItem key={label} icon={icon} danger onSelect={ask}>
              {label} author
            </MenuItem>
          ))}
        </Menu>
      )}
      {asking === "delete" && <DeleteMessage message={message} onClose={() => ask(null)} />}
      {asking === "block" && author && <BlockAccount account={author} onClose={() => ask(null)} />}
    </div>
  );
}

/** Adds the Left and Right keys, because the palette is a row and Radix's menu handles only Up and Down. */
function moveSideways({ key, target }: KeyboardEvent): void {
  const item = target as HTMLElement;
  const next = key === "ArrowRight" ? item.nextElementSibling : key === "ArrowLeft" && item.previousElementSibling;
  if (next instanceof HTMLElement) next.focus();
}
