import { Ban, Ellipsis, Gavel, LockOpen, MessageCircle, Shield, Timer, UserMinus } from "lucide-react";
import { memo, useRef, useState } from "react";
import type { Member, Role, Server } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { rescueFocus } from "../app/focus";
import { useMe, useSession } from "../app/hooks";
import { moderate } from "../app/view";
import type { MemberAction } from "../dialogs/members";
import { openConversation } from "../dialogs/NewMessage";
import { momentOf } from "../messages/time";
import { Avatar, Name } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { useAttention } from "../ui/useAttention";

interface Props {
  member: Member;
  server: Server;
  roles?: Role[];
  blocked: boolean;
  /** The name of the open private channel, if this member can see it. */
  sees?: string;
  timedOutUntil?: string;
  /** Known only of an agent. */
  online?: boolean;
  position: number;
  total: number;
  onAction(chosen: { action: MemberAction; id: number }): void;
}

export const MemberRow = memo(function MemberRow({
  member,
  server,
  roles,
  blocked,
  sees,
  timedOutUntil,
  online,
  position,
  total,
  onAction,
}: Props) {
  const session = useSession();
  const me = useMe();
  const { attended, handlers } = useAttention();
  const row = useRef<HTMLLIElement>(null);
  const [engaged, setEngaged] = useState(false);
  const engage = (open: boolean) => {
    setEngaged(open);
    if (!open) rescueFocus(row.current);
  };
  const held = roles?.filter(({ id }) => member.roleIds.includes(id)) ?? [];
  const other = member.id !== me.id;
  const may = (permission: Server["permissions"][number]) =>
    other && !member.owner && server.permissions.includes(permission);
  // These buttons vanish when a dialog opens, so the row is focused first and gets the focus back afterwards.
  const opening = (open: () => void) => () => {
    row.current?.focus();
    open();
  };
  const choose = (action: MemberAction) => opening(() => onAction({ action, id: member.id }));
  const sanction = (kind: "ban" | "timeout") => opening(() => moderate({ kind, serverId: server.id, account: member }));
  const write = () => attempt(TOAST, () => openConversation(session, member.username));
  const timedOut = timedOutUntil && `Timed out until ${momentOf(timedOutUntil)}`;
  const presence = online !== undefined && (online ? "Online" : "Offline");

  return (
    <li ref={row} className="member" tabIndex={0} aria-posinset={position} aria-setsize={total} {...handlers}>
      <Avatar account={member} />
      {presence && <span className="presence" data-online={online} role="img" aria-label={presence} title={presence} />}
      <div className="who">
        <div>
          <Name account={member} /> {member.owner && <span className="tag owner">Owner</span>}
          {blocked && <span className="tag blocked">Blocked</span>}
          {timedOut && (
            <span className="timed-out" role="img" aria-label={timedOut} title={timedOut}>
              <Timer aria-hidden />
            </span>
          )}
          {sees && (
            <span className="sees" role="img" aria-label={`Can see #${sees}`} title={`Can see #${sees}`}>
              <LockOpen aria-hidden />
            </span>
          )}
        </div>{" "}
        {held.length > 0 && (
          <div className="held" title={held.map(({ name }) => name).join(", ")}>
            {held.map(({ id, name }) => (
              <bdi key={id}>{name} </bdi>
            ))}
          </div>
        )}
      </div>
      {(attended || engaged) && member.kind === me.kind && (
        <div className="member-actions">
          {may("removeMembers") ? (
            // Only five buttons fit clear of the row's middle, so these two share a place.
            <Menu align="end" icon={Ellipsis} label="More actions" onOpenChange={engage}>
              {!blocked && (
                <MenuItem icon={MessageCircle} onSelect={write}>
                  Write privately
                </MenuItem>
              )}
              <MenuItem icon={Timer} danger onSelect={sanction("timeout")}>
                {timedOut ? "Change or lift timeout" : "Time out"}
              </MenuItem>
            </Menu>
          ) : (
            other && !blocked && <IconButton icon={MessageCircle} label="Write privately" onClick={write} />
          )}
          {server.ownerId === me.id && <IconButton icon={Shield} label="Edit roles" onClick={choose("roles")} />}
          {other && !blocked && <IconButton icon={Ban} label="Block" danger onClick={choose("block")} />}
          {may("removeMembers") && <IconButton icon={UserMinus} label="Remove" danger onClick={choose("remove")} />}
          {may("banMembers") && <IconButton icon={Gavel} label="Ban" danger onClick={sanction("ban")} />}
        </div>
      )}
    </li>
  );
});
