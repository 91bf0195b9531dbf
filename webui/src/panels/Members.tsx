import { Users } from "lucide-react";
import { memo, useState } from "react";
import type { Member, Server } from "../api/types";
import { useData } from "../app/hooks";
import { useRoute } from "../app/router";
import { useMembers } from "../app/useMembers";
import { showPanel } from "../app/view";
import { type MemberAction, MemberDialog } from "../dialogs/members";
import { BLOCKS, CHANNELS, membersOf } from "../store/queries";
import { useDialog } from "../ui/Dialog";
import { Waiting } from "../ui/States";
import { MemberRow } from "./MemberRow";
import { Panel } from "./Panel";

/** This must match the height of `.member` in styles/panels.css. */
const ROW_HEIGHT = 44;
/** With more members than this, only the rows around the visible ones are drawn. */
const MAX_FULLY_DRAWN = 250;
const WINDOW = 80;
const STEP = 10;
/** This is what `aria-setsize` takes for a list whose length is not known. */
const UNKNOWN_SIZE = -1;

export const Members = memo(function Members({ server, cramped }: { server: Server; cramped: boolean }) {
  const [scrolled, setScrolled] = useState(0);
  const entry = useMembers(membersOf(server.id), ({ members }) => members.length >= scrolled + WINDOW);
  const roles = useData({ kind: "roles", serverId: server.id });
  const blocks = useData(BLOCKS);
  const channelId = useRoute((route) => route.channelId);
  const hidden = useData(CHANNELS)?.find((channel) => channel.id === channelId && channel.private);
  const access = useData(hidden ? { kind: "access", serverId: hidden.serverId, channelId: hidden.id } : null);
  const { open, show, onClose } = useDialog<{ action: MemberAction; id: number }>();

  const members = entry?.value?.members ?? [];
  const windowed = members.length > MAX_FULLY_DRAWN;
  const start = windowed ? Math.max(0, Math.min(scrolled - STEP, members.length - WINDOW)) : 0;
  const drawn = windowed ? members.slice(start, start + WINDOW) : members;
  const hasAccess = ({ id, roleIds }: Member) =>
    access?.members.some((added) => added.id === id) || roleIds.some((roleId) => access?.roleIds.includes(roleId));
  const chosen = open && members.find(({ id }) => id === open.id);

  return (
    <Panel
      title="Members"
      icon={Users}
      className="members"
      onClose={cramped ? () => showPanel(null) : undefined}
      takesFocus={cramped}
    >
      <div
        className="panel-body"
        onScroll={({ currentTarget }) => setScrolled(Math.floor(currentTarget.scrollTop / ROW_HEIGHT / STEP) * STEP)}
      >
        {!entry?.value && <Waiting entry={entry} />}
        <ul style={{ paddingTop: start * ROW_HEIGHT, height: members.length * ROW_HEIGHT }}>
          {drawn.map((member, index) => (
            <MemberRow
              key={member.id}
              {...{ member, server, roles }}
              blocked={blocks?.some(({ id }) => id === member.id) ?? false}
              sees={hasAccess(member) ? hidden?.name : undefined}
              position={start + index + 1}
              total={entry?.value?.hasMore ? UNKNOWN_SIZE : members.length}
              onAction={show}
            />
          ))}
        </ul>
        {entry?.value?.hasMore && <Waiting entry={entry} rows={1} />}
      </div>
      {chosen && <MemberDialog action={open.action} member={chosen} {...{ server, onClose }} />}
    </Panel>
  );
});
