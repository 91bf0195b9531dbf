import { bytes, counted, duration, isLate, milliseconds, number } from "./format";
import { Age, Card, Pill } from "./parts";
import type { Overview, Process } from "./types";

const WORRYING_LAG_MS = 100;

function Figures({ process }: { process: Process }) {
  const { responding, reportAgeSeconds, cpuPercent, memoryBytes, loopLagMs } = process;
  if (isLate(process)) {
    return (
      <td colSpan={3} className="figure">
        <Pill tone={responding ? "gold" : "red"}>
          {responding ? "late" : "not responding"}, {duration(reportAgeSeconds)}
        </Pill>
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

export function Processes({ overview: { processes, disk } }: { overview: Overview }) {
  const hosts = new Set(processes.map(({ host }) => host)).size;
  return (
    <Card title="Processes" note={`${counted(hosts, "host")}${disk ? `, ${bytes(disk.freeBytes)} of disk free` : ""}`}>
      <table className="processes" aria-label="Processes">
        <thead>
          <tr>
            <th scope="col">Type</th>
            {["Up", "CPU", "Memory", "Loop lag"].map((title) => (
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
                <b>{process.type}</b>{" "}
                <span className="hint">
                  {process.pid}
                  {hosts > 1 && ` on ${process.host}`}
                </span>
              </td>
              <td className="figure">
                <Age of={process.startedAt} />
              </td>
              <Figures process={process} />
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
