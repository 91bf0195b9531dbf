/** The header's verdict: whether the figures are current, and what needs the operator now. */
import type { Refusal } from "../api/http";
import { bytes, counted, isLate } from "./format";
import { HISTORY_SECONDS } from "./live";
import { Age, Pill } from "./parts";
import type { Overview, Process } from "./types";

interface Props {
  overview?: Overview;
  stale: boolean;
  refusal?: Refusal;
}

const typesOf = (processes: Process[]) => [...new Set(processes.map(({ type }) => type))].join(", ");

function Verdict({ overview, stale, refusal }: Props) {
  if (refusal?.status) return <Pill tone="red">Stale: {refusal.message}</Pill>;
  if (stale) {
    const since = overview ? ` since ${new Date(overview.at).toLocaleTimeString()}` : "";
    return <Pill tone={refusal ? "red" : "gold"}>Stale: no answer{since}</Pill>;
  }
  if (!overview) return <Pill tone="grey">Loading</Pill>;
  const { processes } = overview;
  const silent = processes.filter(({ responding }) => !responding);
  if (silent.length) return <Pill tone="red">Not responding: {typesOf(silent)}</Pill>;
  if (!processes.some(({ type }) => type === "gateway")) return <Pill tone="red">No gateway is running</Pill>;
  if (processes.some(isLate)) return <Pill tone="gold">Stale: waiting for {typesOf(processes.filter(isLate))}</Pill>;
  return <Pill tone="green">Live</Pill>;
}

function Warnings({ overview: { at, disk, restarts } }: { overview: Overview }) {
  const crash = restarts.find((each) => each.crashed && Date.parse(at) - Date.parse(each.at) < 1000 * HISTORY_SECONDS);
  return (
    <>
      {disk?.low && (
        <p role="alert">
          <Pill tone="red">Disk low: {bytes(disk.freeBytes)} free, new text is refused</Pill>
        </p>
      )}
      {crash && (
        <Pill tone="gold">
          {crash.type} crashed <Age of={crash.at} /> ago
          {crash.socketsLost > 0 && `, ${counted(crash.socketsLost, "socket")} lost`}
        </Pill>
      )}
    </>
  );
}

export function Health(props: Props) {
  return (
    <div className="health">
      <p role="status">
        <Verdict {...props} />
      </p>
      {props.overview && <Warnings overview={props.overview} />}
    </div>
  );
}
