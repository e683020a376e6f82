import { RotateCw, X } from "lucide-react";
import { useState } from "react";
import type { SessionView } from "../api/bindings";
import { run, useAction } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ProblemNote } from "../components/Note";
import { Diff } from "../components/Payload";
import { attempt } from "../components/Toasts";
import { dotted } from "../lib/format";
import { count, t } from "../lib/i18n";
import { SignInDialog } from "./SignInDialog";
import { DEFAULT_OPTIONS } from "./sessions";

export function SessionBar({ session }: { session: SessionView }) {
  const [dialog, setDialog] = useState<"changes" | "signIn" | null>(null);
  const restart = useAction("playground.restart");
  // Restarted, or the session would sign in again by itself at its next call.
  const signOut = () =>
    run("logins.sign_out", { target: session.target }).then(() =>
      restart.mutate({ session: session.id, options: DEFAULT_OPTIONS }),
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
        <span
          className="muted clip"
          title={[session.place, session.instructions].filter(Boolean).join("\n")}
        >
          {dotted(session.place, session.revision, session.instructions)}
        </span>
        <span className="grow" />
        {session.toolChanges.length > 0 && (
          <Button onClick={() => setDialog("changes")}>{changed}</Button>
        )}
        {session.remote && session.signedIn && (
          <Button look="quiet" onClick={() => attempt(signOut())}>
            {t("Sign out", "退出登录")}
          </Button>
        )}
        {session.remote && !session.signedIn && (
          <Button look="quiet" onClick={() => setDialog("signIn")}>
            {t("Sign in…", "登录…")}
          </Button>
        )}
        <Button
          look="quiet"
          icon={RotateCw}
          busy={restart.isPending}
          onClick={() => restart.mutate({ session: session.id, options: null })}
        >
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
      {session.ended && !restart.isPending && (
        <div className="padded">
          <ProblemNote problem={session.ended} />
        </div>
      )}
      {dialog === "signIn" && (
        <SignInDialog
          onClose={() => setDialog(null)}
          onSignIn={(signIn) =>
            restart.mutate({ session: session.id, options: { ...DEFAULT_OPTIONS, signIn } })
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
