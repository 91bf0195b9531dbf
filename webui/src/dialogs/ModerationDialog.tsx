import { useServer } from "../app/hooks";
import { moderate, useView } from "../app/view";
import { ReportMessage } from "./messages";
import { BanMember, TimeOut } from "./sanctions";

const onClose = () => moderate(null);

/** Shows the dialog that `moderate` asked for, for as long as the person may use it. */
export function ModerationDialog() {
  const asked = useView((view) => view.moderation);
  const server = useServer(asked?.serverId);
  if (!asked || !server) return null;
  if (asked.kind === "report") return <ReportMessage message={asked.message} onClose={onClose} />;
  const props = { server, account: asked.account, onClose };
  if (asked.kind === "ban") return server.permissions.includes("banMembers") && <BanMember {...props} />;
  return server.permissions.includes("removeMembers") && <TimeOut {...props} />;
}
