import { ScrollText } from "lucide-react";
import type { Server } from "../api/types";
import { useEntry } from "../app/hooks";
import { showPanel } from "../app/view";
import { momentOf } from "../messages/time";
import { Avatar, fullName } from "../ui/Avatar";
import { Empty, Waiting } from "../ui/States";
import { deedOf } from "./deeds";
import { Panel } from "./Panel";
import { ShowOlder } from "./ShowOlder";

export function AuditLog({ server }: { server: Server }) {
  const entry = useEntry({ kind: "audit", serverId: server.id });
  const audit = entry?.value;
  return (
    <Panel title="Audit log" icon={ScrollText} onClose={() => showPanel(null)} takesFocus>
      {/* It takes the focus, because nothing in it does and the keyboard must be able to scroll it. */}
      <div className="panel-body" tabIndex={0}>
        {!audit && <Waiting entry={entry} />}
        {audit?.entries.length === 0 && (
          <Empty icon={ScrollText} title="Nothing yet">
            What moderators do, and each change to this server, is recorded here.
          </Empty>
        )}
        <ul className="audit">
          {audit?.entries.map((each) => (
            <li key={each.id}>
              <Avatar account={each.actor} />
              <div>
                <p>
                  <b>{fullName(each.actor)}</b> {deedOf(each)}.
                </p>{" "}
                {each.reason && (
                  <p className="why">
                    Reason: <bdi>{each.reason}</bdi>
                  </p>
                )}{" "}
                <time dateTime={each.at}>{momentOf(each.at)}</time>
              </div>
            </li>
          ))}
        </ul>
        {audit?.hasMore && entry && <ShowOlder query={entry.query} />}
      </div>
    </Panel>
  );
}
