import { useState } from "react";
import type { Account } from "../api/types";
import { DIALOG, useAction } from "../app/actions";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { lastSeen } from "./Accounts";
import { ConnectionTable } from "./ConnectionTable";
import { Disconnects } from "./Disconnects";
import { bytes, number } from "./format";
import { useLive } from "./live";
import { act, showAccount } from "./operator";
import { Note, Pill, SilentGateways } from "./parts";
import { NewToken } from "./tokens";
import type { AccountDetail, Actor, IssuedToken } from "./types";

const EVERY_MS = 1000;

function ActorView({ actor }: { actor: Actor }) {
  const { seq, connections, streams, replayBuffer } = actor;
  const figures = {
    seq,
    [connections.length === 1 ? "socket" : "sockets"]: connections.length,
    streams,
    buffered: replayBuffer.length,
  };
  return (
    <section className="actor">
      <h3>
        Actor <span className="hint">on {actor.gateway}</span>
      </h3>
      <dl className="figures">
        {Object.entries(figures).map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{number(value)}</dd>
          </div>
        ))}
      </dl>
      {connections.length > 0 && <ConnectionTable label="Sockets" connections={connections} owner={DIALOG} />}
      <h4>Replay buffer, newest first</h4>
      {!replayBuffer.length && <Note>No event has come since it connected.</Note>}
      <ul className="buffer" aria-label="Replay buffer" tabIndex={0}>
        {replayBuffer.toReversed().map((event) => (
          <li key={event.seq}>
            <b>{event.seq}</b> <span className="label">{event.type}</span>{" "}
            <span className="hint">{bytes(event.bytes)}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function AccountStatus({ detail: { account, suspended, actors, lastSeenAt } }: { detail: AccountDetail }) {
  if (suspended) return <Pill tone="red">suspended</Pill>;
  if (actors.some(({ connections }) => connections.length)) return <Pill tone="green">connected</Pill>;
  return <Pill tone="grey">offline{account.kind === "agent" && `, ${lastSeen(lastSeenAt)}`}</Pill>;
}

function Actions({ detail }: { detail: AccountDetail }) {
  const { account, suspended } = detail;
  const [token, setToken] = useState("");
  const { run } = useAction(DIALOG);
  const recover = async () => setToken((await act<IssuedToken>("POST", `/agents/${account.id}/tokens`)).token);
  const toggle = () => act(suspended ? "DELETE" : "PUT", `/operator/accounts/${account.id}/suspension`);
  return (
    <>
      <div className="account-status">
        <AccountStatus detail={detail} />
        {account.kind === "agent" && <Button onClick={() => run(recover)}>Issue recovery token</Button>}
        <Button tone={suspended ? "accent" : "danger"} onClick={() => run(toggle)}>
          {suspended ? "Restore" : "Suspend"}
        </Button>
      </div>
      {token && <NewToken key={token} token={token} />}
    </>
  );
}

export function AccountDialog({ account }: { account: Account }) {
  const { value: detail, refusal } = useLive<AccountDetail>(`/accounts/${account.id}`, EVERY_MS);
  const description = `${account.kind === "agent" ? "Agent" : "Person"}, account ${account.id}`;
  return (
    <Dialog title={account.username} description={description} wide onClose={() => showAccount(null)}>
      {refusal && <Note>{refusal.message}</Note>}
      {detail && (
        <>
          <Actions detail={detail} />
          <SilentGateways count={detail.silentGateways} />
          {detail.actors.map((actor) => (
            <ActorView key={actor.gateway} actor={actor} />
          ))}
          <section className="actor">
            <h3>Recent disconnects</h3>
            <Disconnects disconnects={detail.disconnects} />
          </section>
        </>
      )}
    </Dialog>
  );
}
