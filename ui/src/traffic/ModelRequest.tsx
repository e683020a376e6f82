import type { TracedRequest } from "../api/bindings";
import { Facts, Folded } from "../components/Layout";
import { ProblemNote } from "../components/Note";
import { Payload } from "../components/Payload";
import { dotted, duration } from "../lib/format";
import { t } from "../lib/i18n";
import { APIS } from "../lib/labels";

/** What a client asked its model, and what came of it. */
export function ModelRequest({ traced }: { traced: TracedRequest }) {
  const { input, cached, output } = traced.usage;
  const tokens = dotted(
    input !== null && t(`${input} in`, `输入 ${input}`),
    Boolean(cached) && t(`${cached} of them cached`, `其中缓存 ${cached}`),
    output !== null && t(`${output} out`, `输出 ${output}`),
  );
  return (
    <>
      <ProblemNote problem={traced.problem} />
      <Facts
        facts={[
          [
            "API",
            dotted(APIS[traced.api], traced.httpStatus !== null && `HTTP ${traced.httpStatus}`),
          ],
          [t("First token", "首个 token"), duration(traced.firstToken)],
          [t("Tokens", "token 用量"), tokens],
          [t("Stop reason", "结束原因"), traced.stopReason],
        ]}
      />
      {traced.picked.map((call, index) => (
        <div key={index} className="stack tight" data-picked={call.name}>
          <h3 className="wrap">{t(`The model picked ${call.name}`, `模型选用了 ${call.name}`)}</h3>
          <Payload text={call.arguments || "{}"} />
        </div>
      ))}
      {traced.text && (
        <div className="stack tight">
          <h3>{t("The model says", "模型说")}</h3>
          <Payload text={traced.text} />
        </div>
      )}
      <Names names={traced.offered} title={t("Tools that were offered", "提供给模型的工具")} />
      {traced.onlyNamed.length > 0 && (
        <Names
          names={traced.onlyNamed}
          title={t(
            "Only named, until the model searches for them",
            "只列出名称，模型搜索后才会加载",
          )}
        />
      )}
    </>
  );
}

/** More than this many are folded away. */
const SHOWN_NAMES = 60;

function Names({ names, title }: { names: string[]; title: string }) {
  const heading = `${title} (${names.length})`;
  const list = <code className="wrap">{names.join(", ")}</code>;
  if (names.length > SHOWN_NAMES) return <Folded summary={heading}>{list}</Folded>;
  return (
    <div className="stack tight">
      <h3>{heading}</h3>
      {list}
    </div>
  );
}
