import type { ReactNode } from "react";
import type { Account } from "../api/types";
import { Avatar, Name } from "../ui/Avatar";

interface PersonProps {
  account: Account;
  notes?: (string | null | undefined)[];
  children: ReactNode;
}

export function Person({ account, notes = [], children }: PersonProps) {
  return (
    <li>
      <Avatar account={account} />
      <span className="label">
        <Name account={account} />
        {notes.filter(Boolean).map((note) => (
          <bdi key={note} className="hint">
            {" "}
            {note}
          </bdi>
        ))}
      </span>{" "}
      {children}
    </li>
  );
}
