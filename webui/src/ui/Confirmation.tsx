import { useEffect } from "react";
import { showConfirmation, useView } from "../app/view";

const SHOWN_MS = 8000;

export function Confirmation() {
  const text = useView((view) => view.confirmation);
  useEffect(() => {
    if (!text) return;
    const timer = setTimeout(() => showConfirmation(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [text]);
  if (!text) return null;
  return (
    <p className="toast confirmation" role="status">
      {text}
    </p>
  );
}
