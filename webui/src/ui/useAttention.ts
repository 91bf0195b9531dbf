import { type FocusEvent, type SyntheticEvent, useState } from "react";

/**
 * Tells the row's own events from those that React bubbles up from its menu or dialog. Those don't count, because a
 * menu or dialog can vanish without any event to say that the pointer or focus has left.
 */
const isInside = ({ currentTarget, target }: SyntheticEvent) => currentTarget.contains(target as Node);

/** Tracks whether a row has the pointer or the focus. Its buttons are drawn only then, so that many rows stay cheap. */
export function useAttention() {
  const [hovered, setHovered] = useState(false);
  const [focused, setFocused] = useState(false);
  const handlers = {
    onPointerOver: (event: SyntheticEvent) => setHovered(isInside(event)),
    onPointerLeave: () => setHovered(false),
    onFocus: (event: SyntheticEvent) => setFocused(isInside(event)),
    onBlur: (event: FocusEvent) => setFocused(event.currentTarget.contains(event.relatedTarget)),
  };
  return { attended: hovered || focused, handlers };
}
