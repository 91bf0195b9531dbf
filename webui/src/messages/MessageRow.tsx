import { MessagesSquare } from "lucide-react";
import { memo, useState } from "react";
import type { Message } from "../api/types";
import { useView } from "../app/view";
import { Avatar } from "../ui/Avatar";
import { useAttention } from "../ui/useAttention";
import { Body, Byline, textOf } from "./Body";
import { Editor } from "./Editor";
import { MessageActions, openThread } from "./MessageActions";
import { Reactions } from "./Reactions";

export const rowId = (feed: string, messageId: number) => `${feed}/${messageId}`;

interface Props {
  feed: string;
  message: Message;
  /** Whether the viewer may delete other people's messages here. */
  canDelete: boolean;
  sought?: boolean;
  /** Tab stops at one row of a log; the arrow keys reach the rest. */
  tabStop?: boolean;
  /** It heads its own thread, which needs no way to open. */
  isParent?: boolean;
}

export const MessageRow = memo(function MessageRow({ feed, message, canDelete, sought, tabStop, isParent }: Props) {
  const id = rowId(feed, message.id);
  const editing = useView((view) => view.editing === id) && !message.deleted;
  const { attended, handlers } = useAttention();
  const [engaged, setEngaged] = useState(false);
  const { replyCount, reactions } = message;
  return (
    <article
      id={id}
      className={sought ? "message sought" : "message"}
      aria-label={textOf(message)}
      tabIndex={tabStop ? 0 : -1}
      {...handlers}
    >
      <Avatar account={message.author} />
      <Byline message={message} />
      {editing ? <Editor message={message} /> : <Body message={message} />}
      {reactions.length > 0 && <Reactions message={message} />}
      {replyCount > 0 && !isParent && (
        <button type="button" className="replies" onClick={() => openThread(message)}>
          <MessagesSquare aria-hidden />
          {replyCount === 1 ? "1 reply" : `${replyCount} replies`}
        </button>
      )}
      {(attended || engaged) && !editing && (
        <MessageActions {...{ id, message, canDelete, isParent }} onEngage={setEngaged} />
      )}
    </article>
  );
});
