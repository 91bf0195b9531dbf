import { Monitor, Smartphone } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { asRefusal } from "../api/http";
import type { ActiveSignIn } from "../api/types";
import { attempt, DIALOG } from "../app/actions";
import { http } from "../app/http";
import { momentOf } from "../messages/time";
import { Button } from "../ui/Button";
import { type Closable, Dialog } from "../ui/Dialog";
import { Waiting } from "../ui/States";

const PATH = "/me/sign-ins";

type Row = ActiveSignIn & { browser: string; mobile: boolean };

async function fetchRows(): Promise<Row[]> {
  // The parser is large, and nothing else needs it.
  const [{ default: Bowser }, { value }] = await Promise.all([import("bowser"), http.get<ActiveSignIn[]>(PATH)]);
  return value.map((signIn) => {
    const { browser, os, platform } = Bowser.parse(signIn.userAgent || " ");
    const name = browser.name || signIn.userAgent || "Unknown browser";
    return { ...signIn, browser: os.name ? `${name} on ${os.name}` : name, mobile: platform.type === "mobile" };
  });
}

export function SignIns({ onClose }: Closable) {
  const [rows, setRows] = useState<Row[] | "failed">();
  const load = useCallback(async () => {
    if (!(await attempt(DIALOG, () => fetchRows().then(setRows)))) setRows("failed");
  }, []);
  useEffect(() => void load(), [load]);

  const end = async (path: string) => {
    const send = () =>
      http.send("DELETE", path).catch((error) => {
        // A sign-in that has ended already is what was asked for.
        if (asRefusal(error).status !== 404) throw error;
      });
    if (await attempt(DIALOG, send)) await load();
  };

  return (
    <Dialog
      title="Sign-ins"
      description="These browsers are signed in as you. If you don't recognise one, change your password."
      onClose={onClose}
    >
      {!rows && <Waiting rows={2} />}
      {rows === "failed" && <Button onClick={load}>Try again</Button>}
      {Array.isArray(rows) && (
        <>
          <ul className="items">
            {rows.map((row) => (
              <Item key={row.id} row={row} onEnd={() => end(`${PATH}/${row.id}`)} />
            ))}
          </ul>
          {rows.length > 1 && <Button onClick={() => end(PATH)}>Sign out everywhere else</Button>}
        </>
      )}
    </Dialog>
  );
}

function Item({ row, onEnd }: { row: Row; onEnd(): void }) {
  const Icon = row.mobile ? Smartphone : Monitor;
  return (
    <li>
      <Icon aria-hidden />
      <span className="label">
        <span className="name">{row.browser}</span>
        <span className="hint">{row.current ? "This browser" : `Last used around ${momentOf(row.lastUsedAt)}`}</span>
        <span className="hint">Signed in {momentOf(row.createdAt)}</span>
      </span>
      {!row.current && <Button onClick={onEnd}>Sign out</Button>}
    </li>
  );
}
