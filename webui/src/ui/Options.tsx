/** Choices that the person moves through with the arrow keys, while a text field keeps the focus. */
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
    /** These attributes belong on the text field. */
    aria: {
      "aria-autocomplete": "list" as const,
      "aria-controls": options.length ? id : undefined,
      "aria-activedescendant": options.length ? `${id}-${index}` : undefined,
    },
    /** Moves the choice if the key is Up or Down, and returns whether it did. */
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
  choices: ReturnType<typeof useOptions<T>>;
  onChoose(option: T): void;
  children(option: T): ReactNode;
}

export function Options<T extends { id: number | string }>({ label, choices, onChoose, children }: Props<T>) {
  if (!choices.options.length) return null;
  return (
    <div className="options" role="listbox" id={choices.id} aria-label={label}>
      {choices.options.map((option, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the text field takes the keys
        <div
          key={option.id}
          id={`${choices.id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === choices.index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(option)}
        >
          {children(option)}
        </div>
      ))}
    </div>
  );
}
