/** Keeps the dashboard current by polling, and tells when an answer has gone stale. A hidden tab makes no requests. */
import { useCallback, useEffect, useState } from "react";
import { asRefusal, type Refusal } from "../api/http";
import { read, useOperator } from "./operator";
import type { Overview, Point } from "./types";

export const HISTORY_SECONDS = 900;
export const STEP_SECONDS = 5;
/** Processes report once a second, so polling this often keeps the totals under two seconds old. */
const OVERVIEW_MS = 700;
/** An answer is stale once the next one is overdue by this much. */
const GRACE_MS = 1500;

interface Answer<T> {
  value: T;
  /** What was asked for. It lags behind a changed path until the new answer is here. */
  view: string;
}

function useRepeated<T>(load: () => Promise<Answer<T>>, everyMs: number, paused = false) {
  const [answer, setAnswer] = useState<Answer<T>>();
  const [refusal, setRefusal] = useState<Refusal>();
  const [overdue, setOverdue] = useState<{ after?: Answer<T> }>();
  const actions = useOperator((operator) => (paused ? 0 : operator.actions));

  // biome-ignore lint/correctness/useExhaustiveDependencies: an action is a reason to load again
  useEffect(() => {
    let timer = 0;
    let current = true;
    const turn = async () => {
      let due = performance.now() + everyMs;
      try {
        const loaded = document.hidden ? undefined : await load();
        if (current && loaded) {
          setAnswer(loaded);
          setRefusal(undefined);
        }
      } catch (error) {
        const refused = asRefusal(error);
        if (refused.retryAfter) due = performance.now() + 1000 * refused.retryAfter;
        if (current) setRefusal(refused);
      }
      if (current && !paused) timer = window.setTimeout(turn, due - performance.now());
    };
    void turn();
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [load, everyMs, paused, actions]);

  useEffect(() => {
    const timer = setTimeout(() => setOverdue({ after: answer }), everyMs + GRACE_MS);
    return () => clearTimeout(timer);
  }, [answer, everyMs]);

  const stale = refusal !== undefined || (overdue !== undefined && overdue.after === answer);
  return { value: answer?.value, view: answer?.view, refusal, stale };
}

/** Polls a path. While `paused`, it loads only when the path changes. The last answer stays until the next arrives. */
export function useLive<T>(path: string, everyMs: number, paused = false) {
  const load = useCallback(async () => ({ value: await read<T>(path), view: path }), [path]);
  return useRepeated(load, everyMs, paused);
}

export function useOverview() {
  const [load] = useState(() => {
    let history: Point[] = [];
    return async (): Promise<Answer<Overview>> => {
      const value = await read<Overview>(`/operator/overview?since=${history.at(-1)?.at ?? 0}`);
      const replacedFrom = value.history[0]?.at ?? Number.POSITIVE_INFINITY;
      const kept = history.filter(({ at }) => at < replacedFrom && at > value.now.at - HISTORY_SECONDS);
      history = [...kept, ...value.history];
      useOperator.setState({ now: Date.parse(value.at) });
      return { value: { ...value, history }, view: "overview" };
    };
  });
  return useRepeated(load, OVERVIEW_MS);
}
