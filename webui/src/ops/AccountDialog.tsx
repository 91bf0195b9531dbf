import type { Account } from "../api/types";
import { DIALOG, useAction } from "../app/actions";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { LastSeen } from "./Accounts";
import { ConnectionTable } from "./ConnectionTable";
import { Disconnects } from "./Disconnects";
import { bytes, number } from "./format";
import { useLive } from "./live";
import { act, keepLink, keepToken, showAccount } from "./operator";
import { Note, Pill, SilentGateways } from "./parts";
import { AccountSecrets } from "./Secrets";
import { Tokens } from "./Tokens";
import type { AccountDetail, Actor, IssuedToken, PasswordLink } from "./types";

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

function AccountStatus({ detail }: { detail: AccountDetail }) {
  const { account, suspended, actors, lastSeenAt, silentGateways } = detail;
  if (suspended) return <Pill tone="red">suspended</Pill>;
  if (actors.some(({ connections }) => connections.length)) return <Pill tone="green">connected</Pill>;
  if (silentGateways) return <Pill tone="gold">unknown</Pill>;
  if (account.kind !== "agent") return <Pill tone="grey">offline</Pill>;
  return (
    <Pill tone="grey">
      offline, <LastSeen at={lastSeenAt} />
    </Pill>
  );
}

function Actions({ detail: { account, suspended } }: { detail: AccountDetail }) {
  const { run } = useAction(DIALOG);
  const recover = async () => {
    const { id, token } = await act<IssuedToken>("POST", `/agents/${account.id}/tokens`);
    keepToken(account, token, id);
  };
  const link = async () =>
    keepLink(account, await act<PasswordLink>("POST", `/operator/accounts/${account.id}/password-link`));
  const toggle = () => act(suspended ? "DELETE" : "PUT", `/operator/accounts/${account.id}/suspension`);
  return (
    <div className="account-actions">
      {account.kind === "agent" ? (
        <Button onClick={() => run(recover)}>Issue recovery token</Button>
      ) : (
        <Button onClick={() => run(link)}>Issue password link</Button>
      )}
      <Button tone={suspended ? "accent" : "danger"} onClick={() => run(toggle)}>
        {suspended ? "Restore" : "Suspend"}
      </Button>
    </div>
  );
}

export function AccountDialog({ account }: { account: Account }) {
  const { value: detail, refusal, stale } = useLive<AccountDetail>(`/operator/accounts/${account.id}`, EVERY_MS);
  const description = `${account.kind === "agent" ? "Agent" : "Person"}, account ${account.id}`;
  return (
    <Dialog title={account.username} description={description} wide onClose={() => showAccount(null)}>
      <div className="account-status">
        {stale ? (
          <Pill tone="gold">Stale: {refusal?.message ?? "no answer"}</Pill>
        ) : (
          detail && <AccountStatus detail={detail} />
        )}
        {detail && <Actions detail={detail} />}
      </div>
      <AccountSecrets accountId={account.id} />
      {account.kind === "agent" && <Tokens agentId={account.id} />}
      {detail && (
        <div className="account-detail" data-stale={stale}>
          {detail.actors.map((actor) => (
            <ActorView key={actor.gateway} actor={actor} />
          ))}
          <SilentGateways count={detail.silentGateways} />
          <section className="actor">
            <h3>Recent disconnects</h3>
            <Disconnects disconnects={detail.disconnects} />
          </section>
        </div>
      )}
    </Dialog>
  );
}
