import type { LucideIcon } from "lucide-react";
import type { ServerRow } from "../api/bindings";
import { useOverview } from "../api/client";
import { Button } from "../components/Button";
import { t } from "../lib/i18n";
import { useNarrowing } from "../servers/ProjectSelect";
import { cancelChecks, checkAll, useRunningChecks } from "./checks";

interface Props {
  icon: LucideIcon;
  /** By default, the servers that the screen is narrowed to. */
  among?: ServerRow[];
  children: string;
}

export function CheckAllButton({ icon, among, children }: Props) {
  const narrowed = useNarrowing(useOverview().data);
  const servers = among ?? narrowed.servers;
  const left = useRunningChecks().size;
  if (left > 0) {
    return (
      <Button onClick={cancelChecks}>
        {t(`Cancel (${left} left)`, `取消（还剩 ${left} 个）`)}
      </Button>
    );
  }
  return (
    <Button
      look="primary"
      icon={icon}
      disabled={!servers.some((server) => server.enabled)}
      onClick={() => checkAll(servers)}
    >
      {children}
    </Button>
  );
}
