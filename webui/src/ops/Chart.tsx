import { type PointerEvent, useState } from "react";
import { number, type Tone } from "./format";
import { HISTORY_SECONDS, STEP_SECONDS } from "./live";
import { Card } from "./parts";
import type { Overview, Point } from "./types";

/** A chart uses these shorter spans while the history is short, so that its data isn't squeezed into one corner. */
const SPANS_SECONDS = [120, 300];
const HEIGHT = 100;

export interface Series {
  label: string;
  tone: Tone;
  of(point: Point): number | null;
}

interface Props {
  title: string;
  note?: string;
  overview: Overview;
  series: Series[];
  /** The series are counts: they are drawn as stacked bars, and each figure is a sum over the whole chart. */
  counts?: boolean;
  /** The current figures leave out a gateway, so they are only lower bounds. */
  partial?: boolean;
  format?(value: number | null): string;
}

type Samples = (number | null)[];

/** Rounds up to a round number, so that the scale seldom changes. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return unit * ([1, 2, 3, 4, 5, 6, 8].find((round) => round * unit >= value) ?? 10);
}

/** A step without a value leaves a gap. */
function Line({ values, y }: { values: Samples; y(value: number): number }) {
  const runs: [number, number][][] = [];
  values.forEach((value, x) => {
    if (value === null) return;
    if (values[x - 1] == null) runs.push([]);
    runs.at(-1)?.push([x + 0.5, y(value)]);
  });
  return (
    <>
      <path className="area" d={runs.map((run) => `M${run[0]?.[0]},${HEIGHT}L${run.join(" ")}V${HEIGHT}`).join("")} />
      <path className="line" d={runs.map((run) => `M${run.join(" ")}h0`).join("")} />
    </>
  );
}

function Bars({ values, y }: { values: Samples; y(value: number): number }) {
  return (
    <path
      className="bars"
      d={values.map((value, x) => (value ? `M${x},${HEIGHT}V${y(value)}h1V${HEIGHT}` : "")).join("")}
    />
  );
}

const sum = (values: Samples) => values.reduce<number>((total, value) => total + (value ?? 0), 0);

export function Chart({
  title,
  note,
  overview,
  series,
  counts,
  partial,
  format = (value) => number(value ?? 0),
}: Props) {
  const [chosen, choose] = useState<number | null>(null);
  const end = overview.history.at(-1)?.at ?? overview.now.at;
  const known = end - (overview.history[0]?.at ?? end);
  const span = SPANS_SECONDS.find((seconds) => seconds > known) ?? HISTORY_SECONDS;
  const steps = span / STEP_SECONDS;
  const timeOf = (step: number) => end - (steps - 1 - step) * STEP_SECONDS;
  const byTime = new Map(overview.history.map((point) => [point.at, point]));
  const points = Array.from({ length: steps }, (_, step) => byTime.get(timeOf(step)));

  const layers = series.map(({ label, tone, of }, index) => {
    const stacked = (point: Point) => sum(series.slice(0, index + 1).map((each) => each.of(point)));
    return { label, tone, values: points.map((point) => (point ? (counts ? stacked : of)(point) : null)) };
  });
  const top = ceiling(Math.max(0, ...layers.flatMap(({ values }) => values.map((value) => value ?? 0))));
  const Shape = counts ? Bars : Line;

  const figure = ({ of }: Series) => {
    if (chosen === null && partial) return `≥ ${format(of(overview.now))}`;
    if (chosen === null) return format(counts ? sum(overview.history.map(of)) : of(overview.now));
    return format(points[chosen] ? of(points[chosen]) : null);
  };
  const time = chosen === null ? undefined : new Date(1000 * timeOf(chosen)).toLocaleTimeString();
  const point = ({ currentTarget, clientX }: PointerEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(Math.max(0, Math.min(steps - 1, Math.floor(((clientX - left) / width) * steps))));
  };

  return (
    <Card title={title} note={time ?? note} className="chart">
      <dl className="figures" data-many={series.length > 2}>
        {series.map((each) => (
          <div key={each.label} data-tone={each.tone}>
            <dt>{each.label}</dt>
            <dd>{figure(each)}</dd>
          </div>
        ))}
      </dl>
      <div className="plot" onPointerMove={point} onPointerLeave={() => choose(null)}>
        <svg viewBox={`0 0 ${steps} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden>
          <path className="grid" d={`M0,0H${steps}M0,${HEIGHT / 2}H${steps}M0,${HEIGHT}H${steps}`} />
          {layers.toReversed().map(({ label, tone, values }) => (
            <g key={label} data-tone={tone}>
              <Shape values={values} y={(value) => Math.round(10 * HEIGHT * (1 - value / top)) / 10} />
            </g>
          ))}
          {chosen !== null && <path className="cursor" d={`M${chosen + 0.5},0V${HEIGHT}`} />}
        </svg>
        <span className="scale" aria-hidden>
          {format(top)}
        </span>
        <input
          type="range"
          className="unseen"
          aria-label={`${title}, over time`}
          aria-valuetext={`${time ?? "Now"}: ${series.map((each) => `${figure(each)} ${each.label}`).join(", ")}`}
          max={steps - 1}
          value={chosen ?? steps - 1}
          onChange={(event) => choose(event.target.valueAsNumber)}
          onBlur={() => choose(null)}
        />
      </div>
      <p className="axis" aria-hidden>
        <span>{span / 60} min ago</span>
        <span>now</span>
      </p>
    </Card>
  );
}
