import { Chart, type Series } from "./Chart";
import { bytes, counted, milliseconds, REASONS } from "./format";
import type { Overview, Reason } from "./types";

const CONNECTED: Series[] = [
  { label: "people", tone: "blue", of: (point) => point.people },
  { label: "agents", tone: "violet", of: (point) => point.agents },
];
const MESSAGES: Series[] = [{ label: "a second", tone: "green", of: (point) => point.messagesPerSecond }];
const DELIVERIES: Series[] = [{ label: "a second", tone: "teal", of: (point) => point.deliveriesPerSecond }];
const DELAY: Series[] = [
  { label: "p50", tone: "blue", of: (point) => point.delayP50Ms },
  { label: "p99", tone: "gold", of: (point) => point.delayP99Ms },
];
const CONNECTS: Series[] = [{ label: "a second", tone: "blue", of: (point) => point.connectsPerSecond }];
const RESUMES: Series[] = [
  { label: "replays", tone: "green", of: (point) => point.replays },
  { label: "resyncs", tone: "gold", of: (point) => point.resyncs },
];
const LOG: Series[] = [
  { label: "entries", tone: "violet", of: (point) => point.logEntries },
  { label: "lag", tone: "orange", of: (point) => point.logLag },
];

/** Gives one series for each reason for closing that occurs in the history. */
function closes({ history }: Overview): Series[] {
  const seen = (Object.keys(REASONS) as Reason[]).filter((reason) => history.some(({ closes }) => closes[reason]));
  if (!seen.length) return [{ label: "closed", tone: "grey", of: () => 0 }];
  return seen.map((reason) => ({ ...REASONS[reason], of: ({ closes }) => closes[reason] ?? 0 }));
}

export function Charts({ overview }: { overview: Overview }) {
  return (
    <div className="charts">
      <Chart overview={overview} title="Connected" note={counted(overview.now.sockets, "socket")} series={CONNECTED} />
      <Chart overview={overview} title="Messages" series={MESSAGES} />
      <Chart overview={overview} title="Deliveries" series={DELIVERIES} />
      <Chart overview={overview} title="Delay" note="commit to socket" series={DELAY} format={milliseconds} />
      <Chart overview={overview} title="Connects" series={CONNECTS} />
      <Chart overview={overview} title="Resumes" note="in 15 min" series={RESUMES} counts />
      <Chart overview={overview} title="Closes" note="in 15 min" series={closes(overview)} counts />
      <Chart overview={overview} title="Log" note={`${bytes(overview.logBytes)} on disk`} series={LOG} />
    </div>
  );
}
