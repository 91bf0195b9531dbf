import { Ban, Undo2 } from "lucide-react";
import { type Account, DELETED_USERNAME } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { useData, useMe } from "../app/hooks";
import { http } from "../app/http";
import { BLOCKS } from "../store/queries";
import { IconButton } from "../ui/Button";
import { type Closable, FormDialog, useDialog } from "../ui/Dialog";

export const canBlock = (me: Account, other: Account) =>
  other.id !== me.id && other.kind === me.kind && other.username !== DELETED_USERNAME;

export function BlockAccount({ account, onClose }: Closable & { account: Account }) {
  return (
    <FormDialog
      title="Block account"
      description={
        <>
          <b>{account.username}</b> won't be told. You won't see what they write, and neither of you can write to the
          other directly.
        </>
      }
      confirm="Block"
      danger
      action={() => http.send("PUT", `/blocks/${account.id}`)}
      onClose={onClose}
    />
  );
}

/** Blocks or unblocks the other person in a conversation. */
export function BlockButton({ account }: { account: Account }) {
  const me = useMe();
  const blocks = useData(BLOCKS);
  const { open, show, onClose } = useDialog<"block">();
  if (!blocks || !canBlock(me, account)) return null;
  const unblock = () => attempt(TOAST, () => http.send("DELETE", `/blocks/${account.id}`));
  return (
    <>
      {blocks.some(({ id }) => id === account.id) ? (
        <IconButton icon={Undo2} label="Unblock this person" onClick={unblock} />
      ) : (
        <IconButton icon={Ban} label="Block this person" danger onClick={() => show("block")} />
      )}
      {open && <BlockAccount account={account} onClose={onClose} />}
    </>
  );
}
