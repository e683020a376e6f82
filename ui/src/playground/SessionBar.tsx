import { RotateCw, X } from "lucide-react";
import { useState } from "react";
import type { SessionView } from "../api/bindings";
import { type Input, run, useHome, useJob } from "../api/client";
import { Button, Switch } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Mark } from "../components/Mark";
import { Note, ProblemNote } from "../components/Note";
import { Diff } from "../components/Payload";
import { attempt } from "../components/Toasts";
import { withInputs } from "../inputs/ask";
import { dotted, shortPath } from "../lib/format";
import { count, say, t } from "../lib/i18n";
import { SignInDialog } from "./SignInDialog";
import { offered, SpeechSelect } from "./Speech";
import { DEFAULT_OPTIONS } from "./sessions";

export function SessionBar({ session }: { session: SessionView }) {
  const [dialog, setDialog] = useState<"changes" | "signIn" | null>(null);
  const restart = useJob((input: Input<"playground.restart">, signal) =>
    withInputs(session.target, () => run("playground.restart", input, signal)),
  );
  const options = {
    ...DEFAULT_OPTIONS,
    revision: session.chosenRevision,
    timeoutSeconds: session.timeoutSeconds,
    fullProtocol: session.speaksAs === null,
  };
  const home = useHome();
  const again = () => restart.mutate({ session: session.id, options: null });
  const isSigningIn = Boolean(restart.variables?.options?.signIn);
  const speak = (fullProtocol: boolean) =>
    restart.mutate({ session: session.id, options: { ...options, fullProtocol } });
  // Restarted, or the session would sign in again by itself at its next call.
  const signOut = () =>
    run("logins.sign_out", { target: session.target }).then(() =>
      restart.mutate({ session: session.id, options }),
    );
  const changed = count(
    session.toolChanges.length,
    "{n} tool has changed",
    "{n} tools have changed",
    "{n} 个工具有变化",
  );
  return (
    <>
      <div className="toolbar session-bar">
        {session.canSpeakAs && (
          <SpeechSelect
            client={session.canSpeakAs}
            fullProtocol={options.fullProtocol}
            disabled={restart.isPending}
            onChange={speak}
          />
        )}
        <span
          className="muted clip"
          title={[session.place, offered(session), session.instructions].filter(Boolean).join("\n")}
        >
          {dotted(
            session.revision,
            offered(session),
            session.place !== session.speaksAs && session.place,
            session.instructions,
          )}
        </span>
        <span className="grow" />
        {session.isRestarting && !restart.isPending && (
          <Mark tone="busy">{t("Restarting…", "正在重启…")}</Mark>
        )}
        {session.toolChanges.length > 0 && (
          <Button onClick={() => setDialog("changes")}>{changed}</Button>
        )}
        {session.remote && session.signedIn && (
          <Button look="quiet" onClick={() => attempt(signOut())}>
            {t("Sign out", "退出登录")}
          </Button>
        )}
        {session.code.length > 0 && (
          <span
            title={
              t("Restart it when this changes:\n", "此处变化时重启它：\n") + session.code.join("\n")
            }
          >
            <Switch
              on={session.isWatching}
              onChange={(on) =>
                attempt(run("playground.set_watching", { session: session.id, on }))
              }
            >
              {t("Watch", "监视")}
            </Switch>
          </span>
        )}
        {session.remote && (
          <Button look="quiet" onClick={() => setDialog("signIn")}>
            {t("Sign in…", "登录…")}
          </Button>
        )}
        <Button look="quiet" icon={RotateCw} busy={restart.isPending} onClick={again}>
          {t("Restart", "重启")}
        </Button>
        <Button
          look="quiet"
          icon={X}
          onClick={() => attempt(run("playground.disconnect", { session: session.id }))}
        >
          {t("Disconnect", "断开")}
        </Button>
      </div>
      {(restart.isPending ? isSigningIn : session.isSigningIn && !session.ended) && (
        <div className="toolbar">
          <Mark tone="busy">
            {t("Waiting for you to sign in, in the browser…", "正在等待你在浏览器中登录…")}
          </Mark>
          <Button
            onClick={() => {
              restart.cancel();
              restart.mutate({ session: session.id, options });
            }}
          >
            {t("Cancel", "取消")}
          </Button>
        </div>
      )}
      {isSigningIn && restart.isSuccess && !session.signedIn && (
        <div className="refusals">
          <Note>
            {t(
              "The server has not asked for a login yet. The browser opens at the first call for which it does.",
              "服务器尚未要求登录。等到某次调用需要登录时，浏览器会打开。",
            )}
          </Note>
        </div>
      )}
      {session.stale && !restart.isPending && (
        <div className="refusals">
          <Note severity="warning">
            <div className="row">
              <p className="grow wrap">
                {t(
                  `${shortPath(session.stale, home)} has changed since the server started.`,
                  `${shortPath(session.stale, home)} 在服务器启动后已被修改。`,
                )}
              </p>
              <Button onClick={again}>{t("Load the new code", "加载新代码")}</Button>
            </div>
          </Note>
        </div>
      )}
      {session.ended && !restart.isPending && (
        <div className="padded">
          <ProblemNote problem={session.ended} />
        </div>
      )}
      {session.refusals.length > 0 && (
        <div className="stack tight refusals">
          {session.refusals.map(({ code, message }) => (
            <Note key={message.en} severity="warning">
              <div className="row">
                <p className="grow" data-code={code}>
                  {say(message)}
                </p>
                <Button disabled={restart.isPending} onClick={() => speak(true)}>
                  {t("Use the full protocol", "改用完整协议")}
                </Button>
              </div>
            </Note>
          ))}
        </div>
      )}
      {dialog === "signIn" && (
        <SignInDialog
          onClose={() => setDialog(null)}
          onSignIn={(signIn) =>
            restart.mutate({ session: session.id, options: { ...options, signIn } })
          }
        />
      )}
      {dialog === "changes" && (
        <Dialog wide title={changed} onClose={() => setDialog(null)}>
          {session.toolChanges.map(({ tool, diff }) => (
            <div key={tool} className="stack tight">
              <code>{tool}</code>
              <Diff diff={diff} />
            </div>
          ))}
        </Dialog>
      )}
    </>
  );
}
