import { Fragment, memo } from "react";
import type { Message } from "../api/types";
import { MessageRow } from "./MessageRow";
import { dayOf, isSameDay } from "./time";
import { useShedding } from "./useShedding";

interface Props {
  list: string;
  messages: Message[];
  /** When the message before these was sent. */
  previousTime?: string;
  dividerId?: number;
  soughtId?: number;
  last: boolean;
  /** The list is so long that only the chunks near the screen are drawn. */
  long: boolean;
  canDelete: boolean;
}

/** Draws one chunk of a list, with its day separators and perhaps the New divider. */
export const Rows = memo(function Rows({
  list,
  messages,
  previousTime,
  dividerId,
  soughtId,
  last,
  long,
  canDelete,
}: Props) {
  const { ref, height } = useShedding(long && !last && !soughtId);
  if (height !== null) return <div ref={ref} className="block" style={{ height }} />;
  return (
    <div ref={ref} className="block">
      {messages.map((message, index) => {
        const before = messages[index - 1]?.createdAt ?? previousTime;
        return (
          <Fragment key={message.id}>
            {!(before && isSameDay(before, message.createdAt)) && <div className="day">{dayOf(message.createdAt)}</div>}
            {message.id === dividerId && (
              // biome-ignore lint/a11y/useSemanticElements: an <hr> can't hold text
              <div className="new" role="separator" aria-label="New">
                <span>New</span>
              </div>
            )}
            <MessageRow
              list={list}
              message={message}
              canDelete={canDelete}
              sought={message.id === soughtId}
              tabStop={last && index === messages.length - 1}
            />
          </Fragment>
        );
      })}
    </div>
  );
});
