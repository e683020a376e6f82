const pad = (value: number, width = 2) => String(value).padStart(width, "0");

export function clock(micros: number) {
  const time = new Date(micros / 1000);
  return `${pad(time.getHours())}:${pad(time.getMinutes())}:${pad(time.getSeconds())}.${pad(time.getMilliseconds(), 3)}`;
}

export function dateTime(micros: number) {
  const time = new Date(micros / 1000);
  return `${time.getFullYear()}-${pad(time.getMonth() + 1)}-${pad(time.getDate())} ${clock(micros).slice(0, 8)}`;
}

export function duration(micros: number | null) {
  if (micros === null) return "";
  const milliseconds = micros / 1000;
  return milliseconds < 1000
    ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`
    : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function size(bytes: number) {
  const unit = bytes < 1024 ? 0 : Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${(bytes / 1024 ** unit).toFixed(unit === 0 ? 0 : 1)} ${["B", "KiB", "MiB", "GiB"][unit]}`;
}

export function shortPath(path: string, home: string) {
  const rest = path.slice(home.length);
  return path.startsWith(home) && /^($|[\\/])/.test(rest) ? `~${rest}` : path;
}

export function sum(numbers: number[]) {
  return numbers.reduce((total, number) => total + number, 0);
}

export function groupBy<T>(items: T[], key: (item: T) => string) {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(key(item), [...(groups.get(key(item)) ?? []), item]);
  return [...groups];
}

export function toggled<T>(items: T[], item: T) {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}
