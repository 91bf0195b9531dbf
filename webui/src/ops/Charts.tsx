import { Chart, type Series } from "./Chart";
import { bytes, CAUSES, counted, isLate, milliseconds, REASONS } from "./format";
import type { Cause, Overview, Point, Reason } from "./types";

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

const causes = Object.keys(CAUSES) as Cause[];
const closedBy = (point: Point, cause: Cause) => point.causes[cause] ?? 0;

/** A close counts under its cause if it has one, and otherwise under its reason. */
const CLOSES: Series[] = (Object.keys(REASONS) as Reason[]).flatMap((reason) => {
  const own = causes.filter((cause) => CAUSES[cause].reason === reason);
  const rest = (point: Point) => own.reduce((left, cause) => left - closedBy(point, cause), point.closes[reason] ?? 0);
  return [
    { ...REASONS[reason], of: rest },
    ...own.map((cause) => ({ ...CAUSES[cause], of: (point: Point) => closedBy(point, cause) })),
  ];
});

/** Gives only the series that occur in the history. */
function closes({ history }: Overview): Series[] {
  const seen = CLOSES.filter(({ of }) => history.some(of));
  return seen.length ? seen : [{ label: "closed", tone: "grey", of: () => 0 }];
}

export function Charts({ overview }: { overview: Overview }) {
  const { processes, now } = overview;
  const partial = processes.some(({ type, responding }) => type === "gateway" && !responding);
  const sockets = `${partial ? "at least " : ""}${counted(now.sockets, "socket")}`;
  return (
    <div className="charts" data-stale={processes.some((process) => process.type !== "fanout" && isLate(process))}>
      <Chart overview={overview} title="Connected" note={sockets} series={CONNECTED} partial={partial} />
      <Chart overview={overview} title="Messages" series={MESSAGES} />
      <Chart overview={overview} title="Deliveries" series={DELIVERIES} />
      <Chart overview={overview} title="Delay" note="commit to socket" series={DELAY} format={milliseconds} />
      <Chart overview={overview} title="Connects" series={CONNECTS} />
      <Chart overview={overview} title="Resumes" note="in 15 min" series={RESUMES} counts />
      <Chart overview={overview} title="Closes" note="in 15 min" series={closes(overview)} counts />
      <Chart
        overview={overview}
        title="Log"
        note={`${bytes(overview.logBytes)} on disk`}
        series={LOG}
        partial={partial}
      />
    </div>
  );
}
