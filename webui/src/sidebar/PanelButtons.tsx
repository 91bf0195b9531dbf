import { Flag, type LucideIcon, MessagesSquare } from "lucide-react";
import { useId } from "react";
import type { Server } from "../api/types";
import { useData } from "../app/hooks";
import { useUnreadThreads } from "../app/useTitle";
import { type OpenPanel, showPanel, useView } from "../app/view";
import { CHANNELS } from "../store/queries";
import { Count } from "../ui/Avatar";

/** Opens the followed threads and, for those who may delete somewhere in this server, its reports. */
export function PanelButtons({ server }: { server?: Server }) {
  const moderates = useData(CHANNELS)?.some(({ serverId, canDelete }) => serverId === server?.id && canDelete);
  const queue = useData(server && moderates ? { kind: "reports", serverId: server.id } : null);
  const unreadThreads = useUnreadThreads();
  if (!server) return null;
  return (
    <div className="panel-buttons">
      <PanelButton icon={MessagesSquare} label="Threads" panel={{ kind: "threads" }} count={unreadThreads} />
      {moderates && (
        <PanelButton
          icon={Flag}
          label="Reports"
          panel={{ kind: "reports", of: server.id }}
          count={new Set(queue?.reports.map(({ message }) => message.id)).size}
          orMore={queue?.hasMore}
        />
      )}
    </div>
  );
}

interface Props {
  icon: LucideIcon;
  label: string;
  panel: OpenPanel;
  count: number;
  orMore?: boolean;
}

function PanelButton({ icon: Icon, label, panel, count, orMore }: Props) {
  const countId = useId();
  const open = useView((view) => view.panel?.kind === panel.kind);
  return (
    <button
      type="button"
      className={count ? "row unread" : "row"}
      aria-expanded={open}
      aria-describedby={count ? countId : undefined}
      onClick={() => showPanel(open ? null : panel)}
    >
      <Icon aria-hidden />
      <span className="label">{label}</span>
      {count > 0 && " "}
      <Count id={countId} value={count} orMore={orMore} />
    </button>
  );
}
