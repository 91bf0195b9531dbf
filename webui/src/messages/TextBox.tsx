/**
 * The text area of the composer and the editor. Enter submits, except in an open code fence. Shift+Enter breaks the
 * line, @ completes names, and / completes commands.
 */
import { CornerDownLeft } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type RefObject, type SyntheticEvent, useState } from "react";
import { flushSync } from "react-dom";
import { MAX_BODY } from "../api/text.json";
import { useMedia } from "../app/hooks";
import { clearAlert, showAlert } from "../app/view";
import { IconButton } from "../ui/Button";
import { Options, useOptions } from "../ui/Options";
import { type Audience, type Completion, useCompletions } from "./completions";
import { isInOpenFence } from "./fences";
import { isComposing, lengthOf, trimmedBody } from "./text";

const MAX_ROWS = 10;

interface Props extends Audience, Omit<ComponentProps<"textarea">, "onChange" | "onSubmit" | "ref"> {
  ref: RefObject<HTMLTextAreaElement | null>;
  value: string;
  /** The owner of the alert that shows beside this box. */
  alertOwner: string;
  onChange(text: string): void;
  onSubmit(): void;
}

export function TextBox({
  ref,
  value,
  alertOwner,
  serverId,
  withAgents,
  onChange,
  onSubmit,
  onKeyDown,
  ...textarea
}: Props) {
  const touch = useMedia("(pointer: coarse)");
  const [caret, setCaret] = useState<number | null>(null);
  const { label, options } = useCompletions(value, caret, { serverId, withAgents });
  const choices = useOptions(options);

  const replace = (head: string, tail: string) => {
    flushSync(() => onChange(head + tail));
    ref.current?.focus();
    ref.current?.setSelectionRange(head.length, head.length);
    setCaret(null);
  };
  const complete = ({ head, tail }: Completion) => replace(head, tail);
  const breakLine = () => {
    // Selected text stays, because a refused message returns to the box selected.
    const end = ref.current?.selectionEnd;
    replace(`${value.slice(0, end)}\n`, value.slice(end));
  };

  const refuseFiles = (event: SyntheticEvent, data: DataTransfer) => {
    // Office programs copy a picture of the text along with the text itself.
    if (!data.files.length || data.getData("text/plain")) return;
    event.preventDefault();
    showAlert(alertOwner, "Hearth takes text only, so share a link to the image or file instead.");
  };

  const keyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (isComposing(event) || choices.steer(event)) return;
    const inCode = () => isInOpenFence(value.slice(0, event.currentTarget.selectionStart));
    const enter = event.key === "Enter" && !event.shiftKey && (event.ctrlKey || event.metaKey || !inCode());
    const { chosen } = choices;
    // What is typed in full needs no completing, so Enter sends.
    if (chosen && ((event.key === "Tab" && !event.shiftKey) || (enter && !chosen.isTyped))) {
      complete(chosen);
    } else if (chosen && event.key === "Escape") setCaret(null);
    else if (enter) onSubmit();
    else return onKeyDown?.(event);
    event.preventDefault();
  };

  return (
    <div className="text-box">
      <Options label={label} choices={choices} onChoose={complete}>
        {({ drawn }) => drawn}
      </Options>
      <textarea
        ref={ref}
        dir="auto"
        rows={value.split("\n", MAX_ROWS).length}
        value={value}
        onChange={({ target }) => {
          onChange(target.value);
          if (lengthOf(trimmedBody(target.value)) <= MAX_BODY) clearAlert(alertOwner);
          setCaret(target.selectionStart);
          choices.reset();
        }}
        onSelect={({ currentTarget }) => currentTarget.selectionStart !== caret && setCaret(null)}
        onBlur={() => setCaret(null)}
        onKeyDown={keyDown}
        onPaste={(event) => refuseFiles(event, event.clipboardData)}
        onDrop={(event) => refuseFiles(event, event.dataTransfer)}
        {...choices.aria}
        {...textarea}
      />
      {touch && value && !textarea.disabled && (
        // A phone's keyboard has no Shift+Enter. The box keeps the focus, so that the keyboard stays up.
        <IconButton
          className="new-line"
          icon={CornerDownLeft}
          label="Start a new line"
          data-repeatable
          onMouseDown={(event) => event.preventDefault()}
          onClick={breakLine}
        />
      )}
    </div>
  );
}
