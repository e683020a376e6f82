import { JsonTree } from "../components/JsonTree";
import { Payload } from "../components/Payload";
import { dotted } from "../lib/format";
import { t } from "../lib/i18n";
import { asList, asObject, asText, type Json, type JsonObject } from "../lib/json";
import { TextBlock } from "./TextBlock";
import "./results.css";

const MAX_BLOCKS = 200;

interface Props {
  value: Json;
  /** Makes links to resources live. */
  onResource?: (uri: string) => void;
}

/** The result of a tool, a resource or a prompt. What has no known shape is shown as a tree. */
export function ResultView({ value, onResource }: Props) {
  const result = asObject(value);
  const blocks = blocksOf(result);
  if (blocks.length === 0 || blocks.length > MAX_BLOCKS) return <JsonTree value={value} />;
  return (
    <div className="stack">
      {blocks.map((block, index) => (
        <div key={index} className="stack tight">
          {asText(asObject(block).role) && <h3>{asText(asObject(block).role)}</h3>}
          <Block value={block} onResource={onResource} />
        </div>
      ))}
      {result.structuredContent !== undefined && (
        <div className="stack tight">
          <h3>{t("Structured content", "结构化内容")}</h3>
          <JsonTree value={result.structuredContent} />
        </div>
      )}
    </div>
  );
}

/** A resource's contents and a prompt's messages become content blocks like a tool's. */
function blocksOf(result: JsonObject) {
  const blocks = [...asList(result.content)];
  for (const resource of asList(result.contents)) blocks.push({ type: "resource", resource });
  for (const message of asList(result.messages)) {
    const { role, content } = asObject(message);
    const parts = Array.isArray(content) ? content : [content];
    for (const part of parts) blocks.push({ ...asObject(part), role });
  }
  return blocks;
}

function Block({ value, onResource }: Props) {
  const block = asObject(value);
  const resource = asObject(block.resource);
  if (block.type === "text" && typeof block.text === "string")
    return <TextBlock text={block.text} />;
  if ((block.type === "image" || block.type === "audio") && typeof block.data === "string")
    return <Media block={block} data={block.data} />;
  if (block.type === "resource_link" && typeof block.uri === "string") {
    const { uri } = block;
    return (
      <div className="card stack tight">
        <strong>{asText(block.title) || asText(block.name)}</strong>
        <button
          type="button"
          className="link mono"
          disabled={!onResource}
          onClick={() => onResource?.(uri)}
        >
          {uri}
        </button>
        <p className="muted">{asText(block.description)}</p>
      </div>
    );
  }
  if (block.type !== "resource" || typeof (resource.text ?? resource.blob) !== "string")
    return <JsonTree value={value} />;
  return (
    <>
      <code className="muted wrap">{dotted(asText(resource.uri), asText(resource.mimeType))}</code>
      {typeof resource.text === "string" ? (
        <TextBlock text={resource.text} markdown={resource.mimeType === "text/markdown"} />
      ) : (
        <Media block={resource} data={asText(resource.blob)} />
      )}
    </>
  );
}

/** Only ever from a data URL, in an element that runs no script. */
function Media({ block, data }: { block: JsonObject; data: string }) {
  const type = asText(block.mimeType).match(/^[\w.+-]+\/[\w.+-]+/)?.[0] ?? "";
  const source = `data:${type};base64,${data}`;
  if (type.startsWith("image/"))
    return <img className="media" src={source} alt={t(`An image (${type})`, `图片（${type}）`)} />;
  // biome-ignore lint/a11y/useMediaCaption: a server sends none
  if (type.startsWith("audio/")) return <audio controls preload="none" src={source} />;
  const text = /^text\/|[/+](json|xml|yaml)$/.test(type) ? decoded(data) : undefined;
  return text === undefined ? <Payload text={data} /> : <TextBlock text={text} />;
}

/** Undefined for what is not UTF-8 in base64. */
function decoded(base64: string) {
  try {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
