/** The text area of the composer and the editor: Enter submits, Shift+Enter breaks the line, and @ completes names. */
import { type ComponentProps, type KeyboardEvent, type RefObject, useState } from "react";
import { flushSync } from "react-dom";
import { MENTION_SIGN, NAME_CHARACTER } from "../api/text.json";
import type { Member } from "../api/types";
import { useData, useMe } from "../app/hooks";
import { Avatar } from "../ui/Avatar";
import { Options, useOptions } from "../ui/Options";
import { isComposing } from "./text";

const MENTION_SO_FAR = new RegExp(`(?<!${NAME_CHARACTER})${MENTION_SIGN}(${NAME_CHARACTER}*)$`);
const REST_OF_NAME = new RegExp(`^${NAME_CHARACTER}* ?`);
const MAX_NAMES = 6;
const MAX_ROWS = 10;

interface Props extends Omit<ComponentProps<"textarea">, "onChange" | "onSubmit" | "ref"> {
  ref: RefObject<HTMLTextAreaElement | null>;
  value: string;
  /** The server whose members can be mentioned. */
  serverId?: number | null;
  onChange(text: string): void;
  onSubmit(): void;
}

export function TextBox({ ref, value, serverId, onChange, onSubmit, onKeyDown, ...textarea }: Props) {
  const me = useMe();
  const [caret, setCaret] = useState<number | null>(null);
  const typed = caret === null ? undefined : MENTION_SO_FAR.exec(value.slice(0, caret))?.[1];
  const start = typed?.toLowerCase();
  const members = useData(serverId && start !== undefined ? { kind: "members", serverId } : null) ?? [];
  const matches = (member: Member) => member.kind === me.kind && member.username.toLowerCase().startsWith(start ?? "");
  const names = useOptions(members.filter(matches).slice(0, MAX_NAMES));

  const complete = ({ username }: Member) => {
    const head = `${value.slice(0, (caret ?? 0) - (typed?.length ?? 0))}${username} `;
    flushSync(() => onChange(head + value.slice(caret ?? 0).replace(REST_OF_NAME, "")));
    ref.current?.setSelectionRange(head.length, head.length);
    setCaret(null);
  };

  const keyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (isComposing(event) || names.steer(event)) return;
    const enter = event.key === "Enter" && !event.shiftKey;
    const { chosen } = names;
    // A name typed in full needs no completing, so Enter sends.
    if (chosen && ((event.key === "Tab" && !event.shiftKey) || (enter && chosen.username.toLowerCase() !== start))) {
      complete(chosen);
    } else if (chosen && event.key === "Escape") setCaret(null);
    else if (enter) onSubmit();
    else return onKeyDown?.(event);
    event.preventDefault();
  };

  return (
    <div className="text-box">
      <Options label="People to mention" choices={names} onChoose={complete}>
        {(member) => (
          <>
            <Avatar account={member} />
            {member.username}
          </>
        )}
      </Options>
      <textarea
        ref={ref}
        dir="auto"
        rows={value.split("\n", MAX_ROWS).length}
        value={value}
        onChange={({ target }) => {
          onChange(target.value);
          setCaret(target.selectionStart);
          names.reset();
        }}
        onSelect={({ currentTarget }) => currentTarget.selectionStart !== caret && setCaret(null)}
        onBlur={() => setCaret(null)}
        onKeyDown={keyDown}
        {...names.aria}
        {...textarea}
      />
    </div>
  );
}
