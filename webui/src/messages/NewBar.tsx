import { useEffect, useRef, useState } from "react";
import type { Message, Page } from "../api/types";
import { http } from "../app/http";
import { messageUrl, navigate } from "../app/router";
import { useWhen } from "./time";
import type { Unread } from "./useReading";

/** Leads to the New divider. It appears only if the divider starts out of sight, and then it stays. */
export function NewBar({ path, unread }: { path: string; unread: Unread }) {
  const frame = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState<Message>();
  const whenOf = useWhen();
  useEffect(() => {
    const boxOf = (selector: string) => frame.current?.parentElement?.querySelector(selector)?.getBoundingClientRect();
    const [divider, log] = [boxOf(".new"), boxOf(".log")];
    if (divider && log && divider.top >= log.top && divider.bottom <= log.bottom) return;
    // The first unread message may be far before those that are loaded.
    http
      .get<Page>(`${path}?after=${unread.from - 1}&limit=1`)
      .then(({ value }) => setFirst(value.messages[0]), console.warn);
  }, [path, unread]);
  return (
    <div ref={frame} className="new-bar">
      {first && (
        <button type="button" onClick={() => navigate(messageUrl(first))}>
          {unread.count} new since {whenOf(first.createdAt)} <span aria-hidden>Jump</span>
        </button>
      )}
    </div>
  );
}
