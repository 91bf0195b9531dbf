import { useEffect, useRef } from "react";
import { listen } from "./hooks";
import { isAtCover, pushCover, useRoute } from "./router";
import { clearNotice, showPanel } from "./view";

/** Makes the browser's Back close the drawer or panel that covers the feed, as people expect on a phone. */
export function useBack(covering: boolean): void {
  const visit = useRoute((route) => route.visit);
  const wasAtCover = useRef(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a navigation replaces the cover's entry
  useEffect(() => {
    if (covering) pushCover();
    wasAtCover.current = isAtCover();
  }, [covering, visit]);

  useEffect(
    () =>
      listen(window, "popstate", () => {
        clearNotice();
        if (covering) showPanel(null);
        // The panel was closed some other way and left its entry behind, so this step back changed nothing.
        else if (wasAtCover.current) history.back();
        wasAtCover.current = isAtCover();
      }),
    [covering],
  );
}
