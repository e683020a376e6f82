import { CircleDot } from "lucide-react";
import { useEffect, useRef } from "react";
import type { ServerRow } from "../api/bindings";
import { Mark } from "../components/Mark";
import { serverLook, tokensOf, toolCount } from "../health/status";
import { dotted, duration, shortPath } from "../lib/format";
import { count, t } from "../lib/i18n";
import type { GridContext } from "./GridRows";
import { focusPane } from "./openServer";
import { differingCopies, sourceName, sourceOf } from "./sources";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

export function GridCell({ context, server }: { context: GridContext; server: ServerRow }) {
  const { overview, healths, running, isCompact, selected, selection, onSelect } = context;
  const isSelected = server.id === selected;
  const button = useRef<HTMLButtonElement>(null);
  // The pane that opens may cover it.
  useEffect(() => {
    if (isSelected) button.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isSelected]);
  const health = healths.get(server.id);
  const isChecking = running.has(server.id);
  const status = serverLook(health, isChecking);
  const checked = health?.checked?.tools ? health.checked : undefined;
  const tokens = health ? tokensOf(health) : null;
  const cost = tokens !== null && count(tokens, "≈ {n} token", "≈ {n} tokens", "≈ {n} token");
  const differs = differingCopies(overview, server).length > 0;
  const isUnread = Boolean(sourceOf(overview, server)?.unread);
  const details = dotted(
    server.overriddenBy.length > 0 && t("overridden", "被覆盖"),
    isUnread && t("not read", "未被读取"),
    checked
      ? dotted(checked.protocol, duration((checked.startupMs ?? 0) * 1000))
      : server.transport,
  );
  const source = sourceName(overview, server);
  const file = shortPath(server.file, overview.home);
  const recording = t("Recording", "记录中");
  const inWords = dotted(status.label, server.recording && recording, details, cost);
  return (
    <button
      ref={button}
      type="button"
      className={selection.has(server) ? "item ticked" : "item"}
      data-server={server.address}
      title={isCompact ? `${source}\n${inWords}\n${file}` : `${source}\n${file}`}
      aria-label={isCompact ? dotted(server.name, source, inWords) : undefined}
      aria-current={isSelected}
      onClick={({ ctrlKey, metaKey, shiftKey, detail: mouseClicks }) => {
        if (ctrlKey || metaKey || shiftKey) return selection.toggle([server]);
        onSelect(server.id);
        if (mouseClicks === 0) focusPane();
      }}
    >
      <span className="row">
        <Mark tone={status.tone}>
          {isCompact ? health && !isChecking && toolCount(health) : status.label}
        </Mark>
        {differs && <span className="tag">{LETTERS[server.variant] ?? server.variant + 1}</span>}
        {server.recording && (
          <CircleDot className="bad" role="img" aria-hidden={false} aria-label={recording} />
        )}
      </span>
      {!isCompact && <span className="clip muted">{details}</span>}
      {!isCompact && cost && <span className="clip muted">{cost}</span>}
    </button>
  );
}
