/** The answer to `roots/list`, from a path or a URI on each line. */
export function rootsOf(text: string) {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter((line) => line !== "").map((line) => ({ uri: asUri(line) }));
}

function asUri(path: string) {
  if (path.includes("://")) return path;
  const segments = path.replace(/^\//, "").split(/[\\/]/);
  return `file:///${segments.map(encodeURIComponent).join("/")}`;
}
