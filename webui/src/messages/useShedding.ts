import { useEffect, useRef, useState } from "react";

/** A chunk is still drawn when it is this far outside the visible area. */
const MARGIN = "2500px 0px";

/**
 * While `enabled`, gives the last height of a chunk that is far off screen, so that an empty box can replace it. The
 * height is null while the chunk must be drawn.
 */
export function useShedding(enabled: boolean) {
  const ref = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState<number | null>(null);
  useEffect(() => {
    const chunk = ref.current;
    if (!enabled || !chunk) return;
    const observer = new IntersectionObserver(
      (entries) => {
        const far = entries.at(-1)?.isIntersecting === false && !chunk.querySelector(":focus, textarea");
        setHeight(far ? chunk.getBoundingClientRect().height : null);
      },
      { root: chunk.closest("[role=log]"), rootMargin: MARGIN },
    );
    observer.observe(chunk);
    return () => {
      observer.disconnect();
      setHeight(null);
    };
  }, [enabled]);
  return { ref, height: enabled ? height : null };
}
