import { useEffect, useRef, useState } from "react";

/** How far outside the log's window a block is still drawn. */
const MARGIN = "2500px 0px";

/** While `enabled`, gives the height that a block had when it left the screen far behind, and null while it is near. */
export function useShedding(enabled: boolean) {
  const ref = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState<number | null>(null);
  useEffect(() => {
    const block = ref.current;
    if (!enabled || !block) return;
    const observer = new IntersectionObserver(
      (entries) => {
        const far = entries.at(-1)?.isIntersecting === false && !block.querySelector(":focus, textarea");
        setHeight(far ? block.getBoundingClientRect().height : null);
      },
      { root: block.closest("[role=log]"), rootMargin: MARGIN },
    );
    observer.observe(block);
    return () => {
      observer.disconnect();
      setHeight(null);
    };
  }, [enabled]);
  return { ref, height: enabled ? height : null };
}
