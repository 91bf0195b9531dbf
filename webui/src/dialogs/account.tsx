import { useState } from "react";
import { useNamedMe } from "../app/hooks";
import { http } from "../app/http";
import { leaveBrowser } from "../app/signIn";
import { showConfirmation } from "../app/view";
import { type Closable, Dialog, FormDialog } from "../ui/Dialog";
import { Field, ProseField } from "../ui/Fields";

export function DisplayName({ onClose }: Closable) {
  const me = useNamedMe();
  const [displayName, setDisplayName] = useState(me.displayName ?? "");
  return (
    <FormDialog
      title="Display name"
      description={
        <>
          It shows beside <b>@{me.username}</b>, which stays the name to sign in with and to mention.
        </>
      }
      confirm="Save"
      action={() => http.send("PATCH", "/me", { displayName })}
      onClose={onClose}
    >
      <ProseField
        label="Name"
        hint="In any script. Leave it empty to go by your username."
        value={displayName}
        onChange={setDisplayName}
      />
    </FormDialog>
  );
}

export function ChangePassword({ onClose }: Closable) {
  const [currentPassword, setCurrent] = useState("");
  const [newPassword, setNew] = useState("");
  const changed = () => showConfirmation("Your password has been changed.");
  return (
    <FormDialog
      title="Change password"
      description="You'll stay signed in here, and be signed out in every other browser."
      confirm="Change"
      action={() => http.send("PUT", "/me/password", { currentPassword, newPassword }).then(changed)}
      onClose={onClose}
    >
      <Field
        label="Current password"
        type="password"
        autoComplete="current-password"
        value={currentPassword}
        onChange={setCurrent}
      />
      <Field
        label="New password"
        type="password"
        autoComplete="new-password"
        hint="8 characters or more."
        value={newPassword}
        onChange={setNew}
      />
    </FormDialog>
  );
}

export function DeleteAccount({ onClose }: Closable) {
  const [password, setPassword] = useState("");
  const destroy = async () => {
    await http.send("POST", "/me/delete", { password });
    leaveBrowser();
  };
  return (
    <FormDialog
      title="Delete account"
      description="This can't be undone."
      confirm="Delete"
      danger
      action={destroy}
      onClose={onClose}
    >
      <ul className="points">
        <li>Your messages and reactions stay, shown as from [deleted]. Delete any that you want gone first.</li>
        <li>You leave every server, and your username becomes free for anyone.</li>
        <li>Servers where you're the only person are deleted. Hand over or delete any others that you own first.</li>
      </ul>
      <Field label="Password" type="password" autoComplete="current-password" value={password} onChange={setPassword} />
    </FormDialog>
  );
}

const SHORTCUTS = [
  ["Go to a channel, server or conversation", "Ctrl+K"],
  ["Start a new line", "Shift+Enter"],
  ["Send from inside a code fence", "Ctrl+Enter"],
  ["Complete an @name or a /command", "Tab"],
  ["Edit your last message", "↑"],
  ["From the composer to the messages", "Shift+Tab"],
  ["Move between messages", "↑ ↓"],
  ["Close what is open", "Esc"],
];

export function Shortcuts({ onClose }: Closable) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([effect, keys]) => (
          <div key={effect}>
            <dt>{effect}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
