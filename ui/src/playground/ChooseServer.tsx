import type { Candidate, Text } from "../api/bindings";
import { Dialog } from "../components/Dialog";
import { say, t } from "../lib/i18n";

interface Props {
  reason: Text;
  candidates: Candidate[];
  onChoose: (server: Candidate) => void;
  onClose: () => void;
}

/** Asks which server a call from the past is for. Nothing is chosen beforehand, not even the only one. */
export function ChooseServer({ reason, candidates, onChoose, onClose }: Props) {
  const choose = (server: Candidate) => {
    onClose();
    onChoose(server);
  };
  return (
    <Dialog
      title={t("Which server is this call for?", "此调用要发往哪个服务器？")}
      onClose={onClose}
    >
      <p>{say(reason)}</p>
      {candidates.length === 0 && (
        <p className="muted">
          {t(
            "No server of that name is known. Add its project in Settings, or connect to it in the playground.",
            "没有找到同名的服务器。请在设置中添加它的项目，或在调试台中连接它。",
          )}
        </p>
      )}
      <div className="candidates">
        {candidates.map((server) => (
          <button key={server.key} type="button" className="item" onClick={() => choose(server)}>
            <strong>{server.name}</strong>
            <span className="muted wrap">{server.place}</span>
          </button>
        ))}
      </div>
    </Dialog>
  );
}
