import type { ReactNode } from "react";
import type { FoundServer, ImportRequest } from "../api/bindings";
import { run } from "../api/client";
import { Select } from "../components/Form";
import { Payload } from "../components/Payload";
import { t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { Trial } from "../servers/Trial";

interface Props {
  server: FoundServer;
  /** Null while what is shown lags behind what was typed. */
  request: ImportRequest | null;
  way: string;
  onWay: (way: string) => void;
  /** Its questions. */
  children: ReactNode;
}

export function FoundServerCard({ server: { name, ways, chosen }, request, ...props }: Props) {
  const command = ways.find(({ id }) => id === chosen)?.command ?? "";
  return (
    <div className="card stack" data-found={name}>
      <div className="stack tight">
        <div className="row">
          <strong className="grow clip">{inert(name)}</strong>
          {ways.length > 1 && (
            <label className="row" htmlFor={`way-${name}`}>
              <span className="muted">
                {t(`${ways.length} ways to run it`, `有 ${ways.length} 种运行方式`)}
              </span>
              <Select
                id={`way-${name}`}
                value={props.way}
                options={ways.map(({ id }) => [id, inert(id)])}
                onChange={props.onWay}
              />
            </label>
          )}
        </div>
        <Payload text={inert(command)} />
      </div>
      {props.children}
      <Trial
        key={JSON.stringify(request)}
        attempt={request && ((signal) => run("imports.try_out", { request, server: name }, signal))}
      />
    </div>
  );
}
