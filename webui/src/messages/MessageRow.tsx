import { MessagesSquare } from "lucide-react";
import { memo, useState } from "react";
import { Buttons } from "../agents/Buttons";
import { WorkingSign } from "../agents/Drafts";
import { Sources } from "../agents/Sources";
import type { Message } from "../api/types";
import { useMe } from "../app/hooks";
import { Avatar } from "../ui/Avatar";
import { useAttention } from "../ui/useAttention";
import { Body, Byline, textOf } from "./Body";
import { Editor, useEditing } from "./Editor";
import { MessageActions, openThread } from "./MessageActions";
import { Reactions } from "./Reactions";
import { mentions } from "./text";
import { useFocusHeir } from "./useFocusHeir";

export const rowId = (list: string, messageId: number) => `${list}/${messageId}`;
export const repliesText = (count: number) => (count === 1 ? "1 reply" : `${count} replies`);

interface Props {
  list: string;
  message: Message;
  /** Whether the viewer may delete other people's messages here. */
  canDelete: boolean;
  sought?: boolean;
  /** Tab stops at only one row of a list; the arrow keys reach the rest. */
  tabStop?: boolean;
  /** The row is at the top of its own thread, so it needs no button to open that thread. */
  isParent?: boolean;
}

export const MessageRow = memo(function MessageRow({ list, message, canDelete, sought, tabStop, isParent }: Props) {
  const id = rowId(list, message.id);
  const editing = useEditing(id) && !message.deleted;
  const { attended, handlers } = useAttention();
  const [engaged, setEngaged] = useState(false);
  useFocusHeir(id, engaged);
  const me = useMe();
  const myName = mentions(message, me) ? me.username : undefined;
  const { replyCount, reactions, sources, actions } = message;
  return (
    <article
      id={id}
      className={sought ? "message sought" : myName ? "message mentioning" : "message"}
      aria-label={textOf(message)}
      tabIndex={tabStop ? 0 : -1}
      {...handlers}
    >
      <Avatar account={message.author} />
      <Byline message={message} />
      {editing ? <Editor rowId={id} message={message} /> : <Body message={message} myName={myName} />}
      {sources && <Sources sources={sources} />}
      {actions && <Buttons message={message} />}
      {reactions.length > 0 && <Reactions message={message} />}
      {replyCount > 0 && !isParent && (
        <button type="button" className="replies" onClick={() => openThread(message)}>
          <MessagesSquare aria-hidden />
          {repliesText(replyCount)}
        </button>
      )}
      {message.channelId && !message.parentId && !isParent && <WorkingSign message={message} />}
      {(attended || engaged) && !editing && (
        <MessageActions {...{ id, message, canDelete, isParent }} onEngage={setEngaged} />
      )}
    </article>
  );
});
