import { useState } from "react";
import type { Message } from "../api/types";
import { useMe } from "../app/hooks";
import { http } from "../app/http";
import { showConfirmation } from "../app/view";
import { Quoted } from "../messages/Body";
import { withParameters } from "../store/queries";
import { type Closable, FormDialog } from "../ui/Dialog";
import { ReasonField } from "./sanctions";

type Props = Closable & { message: Message };

export function DeleteMessage({ message, onClose }: Props) {
  const [reason, setReason] = useState("");
  const mine = message.author?.id === useMe().id;
  return (
    <FormDialog
      title="Delete message"
      description={
        message.replyCount ? "It will be gone for everyone. Its replies stay." : "It will be gone for everyone."
      }
      confirm="Delete"
      danger
      action={() => http.send("DELETE", withParameters(`/messages/${message.id}`, { reason }))}
      onClose={onClose}
    >
      <Quoted message={message} />
      {!mine && <ReasonField value={reason} onChange={setReason} />}
    </FormDialog>
  );
}

export function ReportMessage({ message, onClose }: Props) {
  const [reason, setReason] = useState("");
  const report = async () => {
    await http.send("POST", `/messages/${message.id}/reports`, { reason });
    showConfirmation("Thank you. The moderators have your report.");
  };
  return (
    <FormDialog
      title="Report message"
      description="It goes to this channel's moderators. Nobody is told who reported it."
      confirm="Report"
      danger
      action={report}
      onClose={onClose}
    >
      <Quoted message={message} />
      <ReasonField hint="What is wrong with it?" value={reason} onChange={setReason} />
    </FormDialog>
  );
}
