import { useEffect, useState } from "react";
import { listen } from "./hooks";
import { readStored, writeStored } from "./storage";

/** A setting that this browser remembers, and that all its tabs share. The key must not change. */
export function useStored(key: string): [value: string, store: (value: string) => void] {
  const [value, setValue] = useState(() => readStored(key));
  useEffect(
    () => listen<StorageEvent>(window, "storage", (event) => event.key === key && setValue(readStored(key))),
    [key],
  );
  const store = (next: string) => {
    writeStored(key, next);
    setValue(next);
  };
  return [value ?? "", store];
}
