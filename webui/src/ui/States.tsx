import { CloudOff, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Entry } from "../store/state";

interface EmptyProps {
  icon: LucideIcon;
  title?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="empty">
      <span className="emblem">
        <Icon aria-hidden />
      </span>
      {title && <strong>{title}</strong>}
      <p>{children}</p>
      {action}
    </div>
  );
}

/** Stands in for data that hasn't arrived: it shows grey rows, or the error if the fetch failed. */
export function Waiting({ entry, rows = 3 }: { entry?: Pick<Entry, "error">; rows?: number }) {
  if (entry?.error) {
    return (
      <div className="empty">
        <span className="emblem">
          <CloudOff aria-hidden />
        </span>
        <p role={entry.error.transient ? undefined : "alert"}>{entry.error.message}</p>
        {entry.error.transient && <p className="hint">This will load by itself as soon as it can.</p>}
      </div>
    );
  }
  return (
    <div className="skeleton" role="progressbar" aria-label="Loading">
      {[...Array(rows).keys()].map((row) => (
        <span key={row} />
      ))}
    </div>
  );
}
