import { X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { TOAST } from "../app/actions";
import { clearAlert, useView } from "../app/view";
import { IconButton } from "./Button";

/** Shows `owner`'s refusal, if that is the current one. */
export function Alert({ owner, children }: { owner: string; children?: ReactNode }) {
  const text = useView(({ alert }) => (alert?.owner === owner ? alert.text : null));
  useEffect(() => () => clearAlert(owner), [owner]);
  if (!text) return null;
  return (
    <div className="alert">
      <p role="alert">{text}</p>
      {children}
    </div>
  );
}

export function Toast() {
  return (
    <div className="toast">
      <Alert owner={TOAST}>
        <IconButton icon={X} label="Dismiss" onClick={() => clearAlert()} />
      </Alert>
    </div>
  );
}
