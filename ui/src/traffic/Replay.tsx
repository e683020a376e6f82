import { FlaskConical } from "lucide-react";
import { run } from "../api/client";
import { Button } from "../components/Button";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { openPlayground } from "../lib/navigation";

export function Replay({ exchange }: { exchange: number }) {
  const replay = async () => {
    const { target, operation } = await run("replay", { id: exchange });
    openPlayground(target, operation);
  };
  return (
    <Button
      icon={FlaskConical}
      label={t("Open in the playground", "在调试台中打开")}
      onClick={() => attempt(replay())}
    />
  );
}
