/** Immutable edits. An edit that changes nothing returns the same array or object, so that nothing renders again. */

interface Identified {
  id: number;
}

export const withField = <T, K extends keyof T>(item: T, key: K, value: T[K]): T =>
  item[key] === value ? item : { ...item, [key]: value };

export const removeWhere = <T>(items: T[], unwanted: (item: T) => boolean): T[] =>
  items.some(unwanted) ? items.filter((item) => !unwanted(item)) : items;

export function mapChanged<T>(items: T[], change: (item: T) => T): T[] {
  const changed = items.map(change);
  return changed.some((item, index) => item !== items[index]) ? changed : items;
}

export function replace<T extends Identified>(items: T[], id: number | null, change: (item: T) => T): T[] {
  const index = items.findLastIndex((item) => item.id === id);
  const item = items[index];
  const changed = item && change(item);
  return changed && changed !== item ? items.with(index, changed) : items;
}

export function remove<T extends Identified>(items: T[], id: number): T[] {
  return removeWhere(items, (item) => item.id === id);
}

/** Adds or replaces an item, keeping the order that `precedes` defines. */
export function insert<T extends Identified>(items: T[], item: T, precedes: (a: T, b: T) => boolean = byId): T[] {
  const others = remove(items, item.id);
  return others.toSpliced(others.findLastIndex((other) => precedes(other, item)) + 1, 0, item);
}

const byId = (a: Identified, b: Identified) => a.id < b.id;
