export function sum(numbers: number[]) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** The groups, and the members of each, keep the order in which they came. */
export function groupBy<T>(items: T[], keyOf: (item: T) => string) {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups];
}

/** A copy that lacks the item if it was there, and has it if it was not. */
export function toggled<T>(items: T[], item: T) {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}
