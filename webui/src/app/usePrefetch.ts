import { type PointerEvent, useEffect, useState } from "react";
import type { Query } from "../store/queries";
import { useSession, useStable } from "./hooks";

/** A mouse that is only passing over leaves sooner than this. */
const RESTING_MS = 65;

/** Props for a control that opens `given`. It is fetched while a mouse rests there, so that a click shows it at once. */
export function usePrefetch(given: Query | null) {
  const { loader } = useSession();
  const query = useStable(given);
  const [pointedAt, setPointedAt] = useState(false);
  useEffect(() => {
    if (!pointedAt || !query) return;
    let release: (() => void) | undefined;
    const timer = setTimeout(() => {
      release = loader.watch(query);
    }, RESTING_MS);
    return () => {
      clearTimeout(timer);
      release?.();
    };
  }, [loader, query, pointedAt]);
  return {
    onPointerEnter: (event: PointerEvent) => setPointedAt(event.pointerType === "mouse"),
    onPointerLeave: () => setPointedAt(false),
  };
}
