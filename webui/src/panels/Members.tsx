import { Search, Users } from "lucide-react";
import { memo, useRef, useState } from "react";
import { usePolledAgents } from "../agents/useAgents";
import type { Member, Server } from "../api/types";
import { useData } from "../app/hooks";
import { useRoute } from "../app/router";
import { useMembers } from "../app/useMembers";
import { showPanel } from "../app/view";
import { type MemberAction, MemberDialog } from "../dialogs/members";
import { bareName } from "../messages/text";
import { isNamed } from "../store/matching";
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
  const [typed, setTyped] = useState("");
  const body = useRef<HTMLDivElement>(null);
  const { entry, members } = useFoundMembers(server.id, bareName(typed), scrolled + WINDOW);
  const timeouts = useData(
    server.permissions.includes("removeMembers") ? { kind: "timeouts", serverId: server.id } : null,
  );
  const roles = useData({ kind: "roles", serverId: server.id });
  const blocks = useData(BLOCKS);
  const channelId = useRoute((route) => route.channelId);
  const hidden = useData(CHANNELS)?.find((channel) => channel.id === channelId && channel.private);
  const access = useData(hidden ? { kind: "access", serverId: hidden.serverId, channelId: hidden.id } : null);
  const { open, show, onClose } = useDialog<{ action: MemberAction; id: number }>();

  const windowed = members.length > MAX_FULLY_DRAWN;
  const start = windowed ? Math.max(0, Math.min(scrolled - STEP, members.length - WINDOW)) : 0;
  const drawn = windowed ? members.slice(start, start + WINDOW) : members;
  const agents = usePolledAgents(
    server.showAgents && drawn.some(({ kind }) => kind === "agent") ? server.id : undefined,
  );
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
      <div className="search">
        <div className="search-box">
          <input
            aria-label="Find people"
            placeholder="Find people"
            autoComplete="off"
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              body.current?.scrollTo(0, 0);
            }}
          />
          <Search aria-hidden />
        </div>
      </div>
      <div
        ref={body}
        className="panel-body"
        onScroll={({ currentTarget }) => setScrolled(Math.floor(currentTarget.scrollTop / ROW_HEIGHT / STEP) * STEP)}
      >
        {!entry?.value && !members.length && <Waiting entry={entry} />}
        {entry?.value && !members.length && <p className="hint log-more">Nobody here has that name.</p>}
        <ul style={{ paddingTop: start * ROW_HEIGHT, height: members.length * ROW_HEIGHT }}>
          {drawn.map((member, index) => (
            <MemberRow
              key={member.id}
              {...{ member, server, roles }}
              blocked={blocks?.some(({ id }) => id === member.id) ?? false}
              timedOutUntil={timeouts?.find(({ account }) => account.id === member.id)?.until}
              online={agents?.find(({ account }) => account.id === member.id)?.online}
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

/** At least `wanted` of the members that a search finds. Hearth is asked only if some members aren't loaded. */
function useFoundMembers(serverId: number, search: string, wanted: number) {
  const all = useMembers(membersOf(serverId), ({ members }) => search !== "" || members.length >= wanted);
  const asks = search !== "" && all?.value?.hasMore;
  const found = useMembers(asks ? { ...membersOf(serverId), search } : null, ({ members }) => members.length >= wanted);
  const loaded = all?.value?.members ?? [];
  // The loaded matches are the start of the answer, so they show while it is on its way.
  const members = found?.value?.members ?? (search ? loaded.filter((member) => isNamed(member, search)) : loaded);
  return { entry: asks ? found : all, members };
}
