import { useState } from "react";
import type { Conversation } from "../api/types";
import { useSession } from "../app/hooks";
import { http } from "../app/http";
import { conversationUrl } from "../app/router";
import { goTo } from "../app/view";
import { CONVERSATIONS } from "../store/queries";
import type { Session } from "../store/session";
import { type Closable, FormDialog } from "../ui/Dialog";
import { Field } from "../ui/Fields";

export async function openConversation({ loader }: Session, username: string): Promise<void> {
  const { id } = await http.send<Conversation>("POST", "/conversations", { username });
  await loader.load(CONVERSATIONS);
  goTo(conversationUrl(id));
}

export function NewMessage({ onClose }: Closable) {
  const session = useSession();
  const [username, setUsername] = useState("");
  return (
    <FormDialog
      title="New message"
      confirm="Start"
      action={() => openConversation(session, username)}
      onClose={onClose}
    >
      <Field
        label="Recipient"
        hint="The username of someone in one of your servers."
        value={username}
        onChange={setUsername}
      />
    </FormDialog>
  );
}
