import { FlaskConical } from "lucide-react";
import { useState } from "react";
import type { Candidate, Replay as Replayed } from "../api/bindings";
import { run } from "../api/client";
import { Button } from "../components/Button";
import { attempt, toast } from "../components/Toasts";
import { t } from "../lib/i18n";
import { openPlayground } from "../lib/navigation";
import { ChooseServer } from "../playground/ChooseServer";

function open({ operation, masked }: Replayed, server: Candidate) {
  openPlayground(server.target, operation);
  if (!masked) return;
  const warning = t(
    "A secret in this call was masked when it was exported. Replace •••••• before you run it.",
    "此调用中的密钥在导出时已被遮盖。运行前请替换 ••••••。",
  );
  toast({ lines: [warning] });
}

export function Replay({ exchange }: { exchange: number }) {
  const [asking, setAsking] = useState<Replayed>();
  const replay = async () => {
    const replayed = await run("replays.of_exchange", { id: exchange });
    if (replayed.destination.kind === "certain") open(replayed, replayed.destination.server);
    else setAsking(replayed);
  };
  return (
    <>
      <Button
        icon={FlaskConical}
        label={t("Open in the playground", "在调试台中打开")}
        onClick={() => attempt(replay())}
      />
      {asking?.destination.kind === "unclear" && (
        <ChooseServer
          reason={asking.destination.reason}
          candidates={asking.destination.candidates}
          onChoose={(server) => open(asking, server)}
          onClose={() => setAsking(undefined)}
        />
      )}
    </>
  );
}
