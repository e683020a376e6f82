import { Bookmark, FlaskConical, Plus, Sparkles } from "lucide-react";
import { Activity, useEffect, useEffectEvent, useState } from "react";
import type { Code, ConnectOptions, Operation, Target } from "../api/bindings";
import { run, useCommand, useJob, useOverview } from "../api/client";
import { Button } from "../components/Button";
import { Empty, Toolbar } from "../components/Layout";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { withInputs } from "../inputs/ask";
import { t } from "../lib/i18n";
import { playgroundRequest } from "../lib/navigation";
import { Acceptance } from "../servers/Acceptance";
import { TryServer } from "../servers/TryServer";
import { AskDialog } from "./AskDialog";
import { ConnectDialog } from "./ConnectDialog";
import { QuestionDialog } from "./QuestionDialog";
import { SavedCallsDialog } from "./SavedCallsDialog";
import { ServerChooser } from "./ServerChooser";
import { Session } from "./Session";
import { SignInDialog } from "./SignInDialog";
import { DEFAULT_OPTIONS, isSameServer, rowOf, sessionLabel } from "./sessions";
import { TypedInServers } from "./TypedInServers";
import "./playground.css";

const SIGN_IN_CODES: Code[] = ["needs-sign-in", "http-unauthorized", "sign-in"];

interface Request {
  target: Target;
  options?: ConnectOptions;
  operation?: Operation;
}

export default function PlaygroundScreen() {
  const sessions = useCommand("playground.sessions", {}, { topics: ["playground"] }).data ?? [];
  const { data: overview } = useOverview();
  const servers = overview?.servers ?? [];
  const [shown, show] = useState<{ id: number; operation?: Operation }>();
  const [dialog, setDialog] = useState<"connect" | "signIn" | "saved" | "ask" | null>(null);
  const close = () => setDialog(null);

  const connect = useJob(async ({ target, options, operation }: Request, signal) => {
    // Options ask for a session of their own.
    const reusable = options ? [] : await run("playground.sessions", {});
    let id = reusable.find((session) => isSameServer(servers, session.target, target))?.id;
    const start = () =>
      run("playground.connect", { target, options: options ?? DEFAULT_OPTIONS }, signal);
    id ??= await withInputs(target, start);
    show({ id, operation });
  });
  const requested = playgroundRequest.useValue();
  const connectRequested = useEffectEvent(connect.mutate);
  useEffect(() => {
    if (!requested) return;
    playgroundRequest.set(null);
    connectRequested(requested);
  }, [requested]);

  const current = sessions.find(({ id }) => id === shown?.id) ?? sessions.at(-1);
  const currentId = current?.id;
  useEffect(() => {
    if (currentId === undefined) return;
    document
      .querySelector(".sessions [aria-pressed=true]")
      ?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [currentId]);
  const asking = sessions.find(({ questions }) => questions.length > 0);
  const attempted = connect.variables;
  const unaccepted =
    attempted && connect.error?.code === "not-accepted"
      ? rowOf(servers, attempted.target)
      : undefined;
  return (
    <>
      <Toolbar title={t("Playground", "调试台")}>
        <div className="row grow sessions">
          {sessions.map((session) => (
            <Button
              key={session.id}
              look="quiet"
              title={session.place}
              aria-pressed={session === current}
              onClick={() => show({ id: session.id })}
            >
              <span className={session.ended ? "bad" : "good"}>{session.ended ? "○" : "●"}</span>
              {sessionLabel(session, sessions)}
            </Button>
          ))}
        </div>
        <Button icon={Bookmark} onClick={() => setDialog("saved")}>
          {t("Saved calls", "已存调用")}
        </Button>
        <Button icon={Sparkles} disabled={sessions.length === 0} onClick={() => setDialog("ask")}>
          {t("Ask a model", "询问模型")}
        </Button>
        <Button icon={Plus} onClick={() => setDialog("connect")}>
          {t("Connect", "连接")}
        </Button>
      </Toolbar>
      {connect.isPending && (
        <div className="toolbar">
          <Mark tone="busy">
            {attempted?.options?.signIn
              ? t("Waiting for you to sign in, in the browser…", "正在等待你在浏览器中登录…")
              : t("Connecting…", "正在连接…")}
          </Mark>
          <Button onClick={connect.cancel}>{t("Cancel", "取消")}</Button>
        </div>
      )}
      {attempted && connect.error && (
        <div className="padded">
          {unaccepted ? (
            <Acceptance server={unaccepted} onAccepted={() => connect.mutate(attempted)} />
          ) : (
            <ProblemNote problem={connect.error}>
              {SIGN_IN_CODES.includes(connect.error.code) && (
                <Button onClick={() => setDialog("signIn")}>{t("Sign in…", "登录…")}</Button>
              )}
              <Button onClick={() => connect.mutate(attempted)}>{t("Try again", "重试")}</Button>
              <Button onClick={connect.reset}>{t("Dismiss", "关闭")}</Button>
            </ProblemNote>
          )}
        </div>
      )}
      {sessions.length === 0 && (
        <div className="scroll">
          <Empty
            icon={FlaskConical}
            title={t("Connect to a server to try its tools", "连接一个服务器，试用它的工具")}
          >
            <TryServer
              onServer={(server) => connect.mutate({ target: { kind: "direct", server } })}
            />
            {overview && servers.length > 0 && (
              <ServerChooser
                overview={overview}
                disabled={connect.isPending}
                onPick={({ id }) => connect.mutate({ target: { kind: "entry", id } })}
              />
            )}
            <TypedInServers onConnect={(target) => connect.mutate({ target })} />
          </Empty>
        </div>
      )}
      {sessions.map((session) => (
        <Activity key={session.id} mode={session === current ? "visible" : "hidden"}>
          <Session
            session={session}
            recalled={shown?.id === session.id ? shown.operation : undefined}
          />
        </Activity>
      ))}
      {overview && dialog === "connect" && (
        <ConnectDialog
          overview={overview}
          onClose={close}
          onConnect={(target, options) => connect.mutate({ target, options })}
        />
      )}
      {dialog === "signIn" && attempted && (
        <SignInDialog
          onClose={close}
          onSignIn={(signIn) =>
            connect.mutate({
              ...attempted,
              options: { ...DEFAULT_OPTIONS, ...attempted.options, signIn },
            })
          }
        />
      )}
      {dialog === "saved" && <SavedCallsDialog onClose={close} onOpen={connect.mutate} />}
      {dialog === "ask" && <AskDialog sessions={sessions} onClose={close} />}
      {asking?.questions[0] && (
        <QuestionDialog
          key={`${asking.id} ${asking.questions[0].id}`}
          session={asking}
          question={asking.questions[0]}
        />
      )}
    </>
  );
}
