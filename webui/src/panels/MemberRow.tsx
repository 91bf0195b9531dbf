import { Ban, Gavel, LockOpen, MessageCircle, Shield, UserMinus } from "lucide-react";
import { memo } from "react";
import type { Member, Role, Server } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { useMe, useSession } from "../app/hooks";
import type { MemberAction } from "../dialogs/members";
import { openConversation } from "../dialogs/NewMessage";
import { Avatar, Name } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { useAttention } from "../ui/useAttention";

interface Props {
  member: Member;
  server: Server;
  roles?: Role[];
  blocked: boolean;
  /** The name of the open private channel, if this member can see it. */
  sees?: string;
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
  position,
  total,
  onAction,
}: Props) {
  const session = useSession();
  const me = useMe();
  const { attended, handlers } = useAttention();
  const held = roles?.filter(({ id }) => member.roleIds.includes(id)) ?? [];
  const other = member.id !== me.id;
  const may = (permission: Server["permissions"][number]) =>
    other && !member.owner && server.permissions.includes(permission);
  const choose = (action: MemberAction) => (event: { currentTarget: HTMLElement }) => {
    // These buttons vanish when the dialog opens, so the row is focused first and gets the focus back afterwards.
    event.currentTarget.closest("li")?.focus();
    onAction({ action, id: member.id });
  };

  return (
    <li className="member" tabIndex={0} aria-posinset={position} aria-setsize={total} {...handlers}>
      <Avatar account={member} />
      <div className="who">
        <div>
          <Name account={member} /> {member.owner && <span className="tag owner">Owner</span>}
          {blocked && <span className="tag blocked">Blocked</span>}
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
      {attended && member.kind === me.kind && (
        <div className="member-actions">
          {other && !blocked && (
            <IconButton
              icon={MessageCircle}
              label="Write privately"
              onClick={() => attempt(TOAST, () => openConversation(session, member.username))}
            />
          )}
          {server.ownerId === me.id && <IconButton icon={Shield} label="Edit roles" onClick={choose("roles")} />}
          {other && !blocked && <IconButton icon={Ban} label="Block" danger onClick={choose("block")} />}
          {may("removeMembers") && <IconButton icon={UserMinus} label="Remove" danger onClick={choose("remove")} />}
          {may("banMembers") && <IconButton icon={Gavel} label="Ban" danger onClick={choose("ban")} />}
        </div>
      )}
    </li>
  );
});
