import type { FileDiff } from "../api/bindings";
import { useHome } from "../api/client";
import { Diff } from "../components/Payload";
import { shortPath } from "../lib/format";

export function Diffs({ diffs }: { diffs: FileDiff[] }) {
  const home = useHome();
  return diffs.map(({ file, diff }) => (
    <div key={file} className="stack tight">
      <code className="muted wrap">{shortPath(file, home)}</code>
      {diff && <Diff diff={diff} />}
    </div>
  ));
}
