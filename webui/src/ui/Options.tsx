/** A list of choices steered from a text field, which keeps the focus. */
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";

export function useOptions<T>(options: T[]) {
  const id = useId();
  const [moved, setMoved] = useState(0);
  const index = Math.min(moved, options.length - 1);
  return {
    id,
    options,
    index,
    chosen: options[index],
    reset: () => setMoved(0),
    /** For the text field. */
    aria: {
      "aria-autocomplete": "list" as const,
      "aria-controls": options.length ? id : undefined,
      "aria-activedescendant": options.length ? `${id}-${index}` : undefined,
    },
    /** Returns whether the key was an arrow, and so moved the choice. */
    steer(event: KeyboardEvent): boolean {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || !options.length) return false;
      event.preventDefault();
      setMoved((index + step + options.length) % options.length);
      return true;
    },
  };
}

interface Props<T> {
  label: string;
  list: ReturnType<typeof useOptions<T>>;
  onChoose(option: T): void;
  children(option: T): ReactNode;
}

export function Options<T extends { id: number }>({ label, list, onChoose, children }: Props<T>) {
  if (!list.options.length) return null;
  return (
    <div className="options" role="listbox" id={list.id} aria-label={label}>
      {list.options.map((option, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the text field takes the keys
        <div
          key={option.id}
          id={`${list.id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === list.index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(option)}
        >
          {children(option)}
        </div>
      ))}
    </div>
  );
}
