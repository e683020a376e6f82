// What the user is asked. No button takes the focus, since the user may be typing in the page.
import type { NetworkAccess, PageQuestion, Permission, ShowingView } from "../api/bindings";
import { Button } from "../components/Button";
import { Payload } from "../components/Payload";
import { useHasBeenSeen } from "../lib/hooks";
import { count, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { tell } from "./workbench";

export function NetworkQuestion({ showing }: { showing: ShowingView }) {
  const seen = useHasBeenSeen();
  const answer = (network: NetworkAccess) => () =>
    tell({ kind: "setNetwork", showing: showing.id, network });
  return (
    <div className="scroll padded stack">
      <h2>{t("This page wants to reach the network", "此页面想要访问网络")}</h2>
      <p>
        {t(
          "It has not been loaded yet. It could send the tool's input and result, and what it reads from its server, to these addresses:",
          "它尚未加载。它可以把工具的输入、结果以及从其服务器读到的内容发往以下地址：",
        )}
      </p>
      <Payload text={showing.addresses.join("\n")} />
      <div className="row">
        <Button look="primary" disabled={!seen} onClick={answer("allowed")}>
          {t("Allow these addresses", "允许这些地址")}
        </Button>
        <Button onClick={answer("off")}>{t("Show it offline", "不联网显示")}</Button>
      </div>
    </div>
  );
}

/** `later` is how many more are waiting. */
export function WishQuestion({ question, later }: { question: PageQuestion; later: number }) {
  const { id, wish } = question;
  const seen = useHasBeenSeen();
  const answer = (decision: Permission) => () => tell({ kind: "decide", question: id, decision });
  const tool = wish.kind === "call" ? inert(wish.tool) : "";
  const heading =
    wish.kind === "call"
      ? t(`The page wants to call ${tool}`, `页面想要调用 ${tool}`)
      : t("The page wants to open a link in your browser", "页面想要在浏览器中打开链接");
  return (
    <section className="wish padded stack" role="alert" aria-label={heading}>
      <h2 className="clip" title={heading}>
        {heading}
      </h2>
      <Payload text={inert(wish.kind === "call" ? wish.arguments : wish.url)} />
      {wish.kind === "call" && (
        <p className={wish.destructive ? "bad" : "muted"}>
          {wish.destructive
            ? t("The server marks this tool as destructive.", "服务器把此工具标记为具有破坏性。")
            : t(
                "The server does not mark this tool as read-only.",
                "服务器没有把此工具标记为只读。",
              )}
        </p>
      )}
      <div className="row wraps">
        <Button look="primary" disabled={!seen} onClick={answer("once")}>
          {wish.kind === "call" ? t("Allow once", "允许一次") : t("Open", "打开")}
        </Button>
        {wish.kind === "call" && (
          <Button disabled={!seen} onClick={answer("always")}>
            {t("Allow until this window closes", "在此窗口关闭前都允许")}
          </Button>
        )}
        <Button onClick={answer("denied")}>{t("Deny", "拒绝")}</Button>
        {later > 0 && (
          <span className="muted">
            {count(later, "{n} more is waiting", "{n} more are waiting", "还有 {n} 项在等待")}
          </span>
        )}
      </div>
    </section>
  );
}
