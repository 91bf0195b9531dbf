import { type FocusEvent, type SyntheticEvent, useState } from "react";

/** React also bubbles events from a row's menu or dialog, which can vanish without the pointer or focus leaving it. */
const isInside = ({ currentTarget, target }: SyntheticEvent) => currentTarget.contains(target as Node);

/** Whether a row has the pointer or the focus. Its buttons exist only then, which keeps long lists light. */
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
