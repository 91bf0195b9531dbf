import { type FocusEvent, useState } from "react";

/** Whether a row has the pointer or the focus. Its buttons exist only then, which keeps long lists light. */
export function useAttention() {
  const [hovered, setHovered] = useState(false);
  const [focused, setFocused] = useState(false);
  const handlers = {
    onPointerOver: () => setHovered(true),
    onPointerLeave: () => setHovered(false),
    onFocus: () => setFocused(true),
    onBlur: (event: FocusEvent) => setFocused(event.currentTarget.contains(event.relatedTarget)),
  };
  return { attended: hovered || focused, handlers };
}
