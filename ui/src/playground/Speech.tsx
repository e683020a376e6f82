import type { SessionView } from "../api/bindings";
import { Select } from "../components/Form";
import { t } from "../lib/i18n";

interface Props {
  /** The label of the entry's client. */
  client: string;
  fullProtocol: boolean;
  disabled?: boolean;
  onChange: (fullProtocol: boolean) => void;
}

/** The choice between speaking as the client does, and all that mcplumb can. */
export function SpeechSelect({ client, fullProtocol, disabled, onChange }: Props) {
  return (
    <Select
      aria-label={t("Speak as", "通信方式")}
      value={fullProtocol ? "full" : "client"}
      options={[
        ["client", t(`As ${client}`, `模拟 ${client}`)],
        ["full", t("Full protocol", "完整协议")],
      ]}
      disabled={disabled}
      onChange={(chosen) => onChange(chosen === "full")}
    />
  );
}

export function speechHint(client: string, fullProtocol: boolean) {
  if (fullProtocol) {
    return t(
      `Offers sampling, elicitation, roots and MCP Apps. What works this way may still fail in ${client}.`,
      `提供 sampling、elicitation、roots 和 MCP Apps。这样能用的功能，在 ${client} 中仍可能失败。`,
    );
  }
  return t(
    `Opens with the revision of ${client}, and offers the server only what that client does.`,
    `使用 ${client} 的协议版本，只向服务器提供该客户端具备的能力。`,
  );
}

/** What the server may ask of this session. */
export function offered({ offers }: SessionView) {
  if (offers.length === 0) return t("offers no capability", "不提供任何能力");
  const names = offers.join(t(", ", "、"));
  return t(`offers ${names}`, `提供 ${names}`);
}
