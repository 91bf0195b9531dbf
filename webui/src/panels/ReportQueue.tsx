import { Flag, Trash2 } from "lucide-react";
import type { Report, Server } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { useEntry, useMe } from "../app/hooks";
import { http } from "../app/http";
import { showPanel } from "../app/view";
import { DeleteMessage } from "../dialogs/messages";
import { sanctionsFor } from "../dialogs/sanctions";
import { Button, IconButton } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { Empty, Waiting } from "../ui/States";
import { FoundItem, openBeside } from "./FoundItem";
import { Panel } from "./Panel";
import { ShowOlder } from "./ShowOlder";

/** Each reported message's newest report, with all of its reports. */
function byMessage(reports: Report[]): { newest: Report; all: Report[] }[] {
  const groups = new Map<number, { newest: Report; all: Report[] }>();
  for (const report of reports) {
    const group = groups.get(report.message.id);
    if (group) group.all.push(report);
    else groups.set(report.message.id, { newest: report, all: [report] });
  }
  return [...groups.values()];
}

export function ReportQueue({ server, covers }: { server: Server; covers: boolean }) {
  const entry = useEntry({ kind: "reports", serverId: server.id });
  const queue = entry?.value;
  return (
    <Panel title="Reports" icon={Flag} onClose={() => showPanel(null)} takesFocus>
      <div className="panel-body">
        {!queue && <Waiting entry={entry} />}
        {queue?.reports.length === 0 && (
          <Empty icon={Flag} title="Nothing is waiting">
            When a member reports a message that you may delete, it shows up here.
          </Empty>
        )}
        <ul className="found-list">
          {byMessage(queue?.reports ?? []).map((group) => (
            <Reported key={group.newest.message.id} {...group} {...{ server, covers }} />
          ))}
        </ul>
        {queue?.hasMore && entry && <ShowOlder query={entry.query} />}
      </div>
    </Panel>
  );
}

function Reported({ newest, all, server, covers }: { newest: Report; all: Report[]; server: Server; covers: boolean }) {
  const { message } = newest;
  const me = useMe();
  const { open, show, onClose } = useDialog<"delete">();
  const dismiss = () => attempt(TOAST, () => http.send("DELETE", `/messages/${message.id}/reports`));
  return (
    <FoundItem found={newest} onOpen={() => openBeside(message, covers)}>
      <div className="reasons">
        {all.map(({ id, reason }) => (
          <p key={id}>
            <Flag aria-hidden />
            <bdi>{reason}</bdi>
          </p>
        ))}
      </div>
      <div className="verdicts">
        <Button onClick={dismiss}>Dismiss</Button>
        <IconButton icon={Trash2} label="Delete" danger onClick={() => show("delete")} />
        {sanctionsFor(server, me, message.author).map(({ label, icon, ask }) => (
          <IconButton key={label} icon={icon} label={label} danger onClick={ask} />
        ))}
      </div>
      {open && <DeleteMessage message={message} onClose={onClose} />}
    </FoundItem>
  );
}
