import { counted, duration } from "./format";
import { Card, Ending, Note, Pill } from "./parts";
import type { Restart } from "./types";

function Line({ restart: { type, host, pid, at, uptimeSeconds, crashed, socketsLost } }: { restart: Restart }) {
  const lost = type === "gateway" ? `${counted(socketsLost, "socket")} lost, ` : "";
  const details = `${lost}up ${duration(uptimeSeconds)}, pid ${pid} on ${host}`;
  return (
    <li>
      <b>{type}</b>
      <Pill tone={crashed ? "red" : "grey"}>{crashed ? "crashed" : crashed === null ? "ended" : "stopped"}</Pill>
      <Ending at={at} details={details} />
    </li>
  );
}

export function Restarts({ restarts }: { restarts: Restart[] }) {
  return (
    <Card title="Restarts">
      {restarts.length ? (
        <ul className="lines detailed" tabIndex={0}>
          {restarts.map((restart) => (
            <Line key={`${restart.host} ${restart.pid} ${restart.at}`} restart={restart} />
          ))}
        </ul>
      ) : (
        <Note>None is on record.</Note>
      )}
    </Card>
  );
}
