import { Ban, Inbox, Keyboard, KeyRound, LogOut, MonitorSmartphone, Settings, Trash2, UserPen } from "lucide-react";
import { memo, useId } from "react";
import { attempt, TOAST } from "../app/actions";
import { deferred } from "../app/deferring";
import { setDesktopNotifications, useDesktopNotifications } from "../app/desktop";
import { useData, useNamedMe } from "../app/hooks";
import { http } from "../app/http";
import { signOut } from "../app/signIn";
import { showPanel } from "../app/view";
import { INBOX } from "../store/queries";
import { Avatar, Count, Name } from "../ui/Avatar";
import { useDialog } from "../ui/Dialog";
import { Menu, MenuCheckbox, MenuItem, MenuRule } from "../ui/Menu";

const BlockedAccounts = deferred("BlockedAccounts");
const ChangePassword = deferred("ChangePassword");
const DeleteAccount = deferred("DeleteAccount");
const DisplayName = deferred("DisplayName");
const Shortcuts = deferred("Shortcuts");
const SignIns = deferred("SignIns");

export const AccountBar = memo(function AccountBar() {
  const me = useNamedMe();
  return (
    <div className="account-bar">
      <Avatar account={me} />
      <span className="label">
        <Name account={me} />
      </span>
      <InboxButton />
      <AccountMenu />
    </div>
  );
});

function InboxButton() {
  const unread = useData(INBOX)?.unread ?? 0;
  const countId = useId();
  const open = () => {
    showPanel({ kind: "inbox" });
    void attempt(TOAST, () => http.send("POST", "/notifications/read"));
  };
  return (
    <button type="button" className="icon-button" aria-describedby={unread ? countId : undefined} onClick={open}>
      {/* The title is on this span, because on the button it would become the accessible description. */}
      <span className="tooltip" title="Inbox" aria-hidden>
        <Inbox />
      </span>
      <span className="unseen">Inbox{unread > 0 && " "}</span>
      <Count id={countId} value={unread} />
    </button>
  );
}

function AccountMenu() {
  const notifying = useDesktopNotifications();
  const { open, show, onClose } = useDialog<"name" | "blocked" | "signIns" | "password" | "keys" | "delete">();
  return (
    <>
      <Menu side="top" align="end" icon={Settings} label="Account menu">
        <MenuCheckbox checked={notifying} onCheckedChange={(on) => attempt(TOAST, () => setDesktopNotifications(on))}>
          Desktop notifications
        </MenuCheckbox>
        <MenuItem icon={UserPen} onSelect={() => show("name")}>
          Display name
        </MenuItem>
        <MenuItem icon={Keyboard} onSelect={() => show("keys")}>
          Keyboard shortcuts
        </MenuItem>
        <MenuItem icon={Ban} onSelect={() => show("blocked")}>
          Blocked accounts
        </MenuItem>
        <MenuItem icon={MonitorSmartphone} onSelect={() => show("signIns")}>
          Sign-ins
        </MenuItem>
        <MenuItem icon={KeyRound} onSelect={() => show("password")}>
          Change password
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => show("delete")}>
          Delete account
        </MenuItem>
        <MenuRule />
        <MenuItem icon={LogOut} onSelect={() => attempt(TOAST, signOut)}>
          Sign out
        </MenuItem>
      </Menu>
      {open === "name" && <DisplayName onClose={onClose} />}
      {open === "keys" && <Shortcuts onClose={onClose} />}
      {open === "blocked" && <BlockedAccounts onClose={onClose} />}
      {open === "signIns" && <SignIns onClose={onClose} />}
      {open === "password" && <ChangePassword onClose={onClose} />}
      {open === "delete" && <DeleteAccount onClose={onClose} />}
    </>
  );
}
