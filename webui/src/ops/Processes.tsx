import { bytes, milliseconds, number } from "./format";
import { Pill } from "./parts";
import type { Process } from "./types";

const WORRYING_LAG_MS = 100;

function Figures({ process: { responding, cpuPercent, memoryBytes, loopLagMs } }: { process: Process }) {
  if (!responding) {
    return (
      <td colSpan={3} className="figure">
        <Pill tone="red">not responding</Pill>
      </td>
    );
  }
  return (
    <>
      <td className="figure">
        {number(Math.round(cpuPercent))}%
        <span className="gauge">
          <span style={{ width: `${Math.min(cpuPercent, 100)}%` }} />
        </span>
      </td>
      <td className="figure">{bytes(memoryBytes)}</td>
      <td className={`figure ${loopLagMs > WORRYING_LAG_MS ? "worrying" : ""}`}>{milliseconds(loopLagMs)}</td>
    </>
  );
}

export function Processes({ processes }: { processes: Process[] }) {
  const severalHosts = processes.some(({ host }) => host !== processes[0]?.host);
  return (
    <table className="processes" aria-label="Processes">
      <thead>
        <tr>
          <th scope="col">Type</th>
          {["CPU", "Memory", "Loop lag"].map((title) => (
            <th key={title} scope="col" className="figure">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {processes.map((process) => (
          <tr key={`${process.host} ${process.pid} ${process.startedAt}`}>
            <td title={`${process.host}, pid ${process.pid}`}>
              <b>{process.type}</b> <span className="hint">{severalHosts ? process.host : process.pid}</span>
            </td>
            <Figures process={process} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}
