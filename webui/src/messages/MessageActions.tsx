import { Ban, Link, MessageSquareReply, Pencil, SmilePlus, Trash2 } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { PALETTE } from "../api/text.json";
import type { Message } from "../api/types";
import { useMe, useSession } from "../app/hooks";
import { http } from "../app/http";
import { messageUrl, threadUrl } from "../app/router";
import { goTo, setEditing } from "../app/view";
import { BlockAccount, canBlock } from "../dialogs/blocking";
import { Avatar } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { type Closable, FormDialog } from "../ui/Dialog";
import { Menu, MenuItem } from "../ui/Menu";
import { useCopy } from "../ui/useCopy";
import { Body, Byline } from "./Body";
import { toggleReaction } from "./Reactions";

export const openThread = (message: Message) => goTo(threadUrl(message));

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
  const { author } = message;
  const mine = author?.id === me.id;
  const [asking, setAsking] = useState<"delete" | "block" | null>(null);
  const { icon: copyIcon, copy } = useCopy(Link);
  const engage = (engaged: boolean) => {
    onEngage(engaged);
    // The buttons may vanish now and take the focus with them, so the row takes it instead.
    if (!engaged) setTimeout(() => document.activeElement === document.body && focusRow(id));
  };
  const ask = (question: typeof asking) => {
    setAsking(question);
    engage(question !== null);
  };
  return (
    <div className="message-actions">
      {!message.deleted && (
        <Menu
          className="palette"
          side="top"
          align="end"
          trigger={<IconButton icon={SmilePlus} label="Add reaction" />}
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
      {mine && <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(id)} />}
      {author && canBlock(me, author) && (
        <IconButton icon={Ban} label="Block author" danger onClick={() => ask("block")} />
      )}
      {(mine || canDelete) && !message.deleted && (
        <IconButton icon={Trash2} label="Delete" danger onClick={() => ask("delete")} />
      )}
      {asking === "delete" && <DeleteMessage message={message} onClose={() => ask(null)} />}
      {asking === "block" && author && <BlockAccount account={author} onClose={() => ask(null)} />}
    </div>
  );
}

const focusRow = (id: string) => document.getElementById(id)?.focus({ preventScroll: true });

/** Adds the Left and Right keys, because the palette is a row and Radix's menu handles only Up and Down. */
function moveSideways({ key, target }: KeyboardEvent): void {
  const item = target as HTMLElement;
  const next = key === "ArrowRight" ? item.nextElementSibling : key === "ArrowLeft" && item.previousElementSibling;
  if (next instanceof HTMLElement) next.focus();
}

function DeleteMessage({ message, onClose }: Closable & { message: Message }) {
  return (
    <FormDialog
      title="Delete message"
      description={
        message.replyCount ? "It will be gone for everyone. Its replies stay." : "It will be gone for everyone."
      }
      confirm="Delete"
      danger
      action={() => http.send("DELETE", `/messages/${message.id}`)}
      onClose={onClose}
    >
      <div className="message quoted">
        <Avatar account={message.author} />
        <Byline message={message} />
        <Body message={message} />
      </div>
    </FormDialog>
  );
}
