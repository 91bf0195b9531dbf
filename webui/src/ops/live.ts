/** Keeps the dashboard current by polling. A hidden tab makes no requests. */
import { useCallback, useEffect, useState } from "react";
import { asRefusal, type Refusal } from "../api/http";
import { operatorHttp, signOut, useOperator } from "./operator";
import type { Overview, Point } from "./types";

export const HISTORY_SECONDS = 900;
export const STEP_SECONDS = 5;
/** Processes report once a second, so polling this often keeps the totals under two seconds old. */
const OVERVIEW_MS = 700;

function useRepeated<T>(load: () => Promise<T>, everyMs: number, paused = false) {
  const [state, setState] = useState<{ value?: T; refusal?: Refusal }>({});
  const actions = useOperator((operator) => (paused ? 0 : operator.actions));

  // biome-ignore lint/correctness/useExhaustiveDependencies: an action is a reason to load again
  useEffect(() => {
    let timer = 0;
    let current = true;
    const turn = async () => {
      const due = performance.now() + everyMs;
      try {
        const value = document.hidden ? undefined : await load();
        if (current && value) setState({ value });
      } catch (error) {
        const refusal = asRefusal(error);
        if (current && refusal.status === 401) signOut();
        if (current) setState(({ value }) => ({ value, refusal }));
      }
      if (current && !paused) timer = window.setTimeout(turn, due - performance.now());
    };
    void turn();
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [load, everyMs, paused, actions]);
  return state;
}

/** Polls a path. While `paused`, it loads only when the path changes. The last answer stays until the next arrives. */
export function useLive<T>(path: string, everyMs: number, paused = false) {
  const load = useCallback(async () => (await operatorHttp().get<T>(`/operator${path}`)).value, [path]);
  return useRepeated(load, everyMs, paused);
}

export function useOverview() {
  const [load] = useState(() => {
    let history: Point[] = [];
    return async (): Promise<Overview> => {
      const { value } = await operatorHttp().get<Overview>(`/operator/overview?since=${history.at(-1)?.at ?? 0}`);
      const replacedFrom = value.history[0]?.at ?? Number.POSITIVE_INFINITY;
      const kept = history.filter(({ at }) => at < replacedFrom && at > value.now.at - HISTORY_SECONDS);
      history = [...kept, ...value.history];
      return { ...value, history };
    };
  });
  return useRepeated(load, OVERVIEW_MS);
}
