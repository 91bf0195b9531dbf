import { createStore, type StoreApi } from "zustand/vanilla";
import { reduce } from "./reducer";
import type { Action, State } from "./state";

export type Store = Omit<StoreApi<State>, "setState"> & { dispatch(action: Action): void };

export function storeOf(initial: State): Store {
  const { setState, ...readable } = createStore(() => initial);
  return { ...readable, dispatch: (action) => setState((state) => reduce(state, action), true) };
}
