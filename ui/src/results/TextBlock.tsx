import { useMemo, useState } from "react";
import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { run } from "../api/client";
import { JsonTree } from "../components/JsonTree";
import { Payload } from "../components/Payload";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { readJson } from "../lib/json";

const LONGEST_MARKDOWN = 50_000;
const LOOKS_LIKE_MARKDOWN = /^(#{1,4} |[-*] |\d+\. |```|\|.+\|)|\*\*\S|\]\(/m;

// HTML stays text, an image is named and not loaded, and a link opens in the browser only on a click.
const INERT: Components = {
  img: ({ alt, src }) => (
    <span className="muted">
      {alt ? `[${alt}: ${src}]` : t(`[image: ${src}]`, `[图片: ${src}]`)}
    </span>
  ),
  a: ({ href, children }) => (
    <button
      type="button"
      className="link"
      title={href}
      onClick={() => attempt(run("logins.open_page", { url: href ?? "" }))}
    >
      {children}
    </button>
  ),
};

/** Plain text, with a richer view where it seems to be JSON or Markdown. */
export function TextBlock({ text, markdown = false }: { text: string; markdown?: boolean }) {
  const json = useMemo(() => (/^\s*[[{]/.test(text) ? readJson(text) : undefined), [text]);
  const isMarkdown = text.length < LONGEST_MARKDOWN && (markdown || LOOKS_LIKE_MARKDOWN.test(text));
  const [rich, setRich] = useState(markdown);
  if (json === undefined && !isMarkdown) return <Payload text={text} />;
  const format = json === undefined ? "Markdown" : "JSON";
  return (
    <>
      {!rich && <Payload text={text} />}
      {rich && json !== undefined && <JsonTree value={json} />}
      {rich && json === undefined && (
        <div className="markdown card">
          <Markdown remarkPlugins={[remarkGfm]} components={INERT}>
            {text}
          </Markdown>
        </div>
      )}
      <button type="button" className="link" onClick={() => setRich(!rich)}>
        {rich ? t("Show as text", "显示为文本") : t(`Show as ${format}`, `显示为 ${format}`)}
      </button>
    </>
  );
}
