import type { Api, Layer, Origin, Transport } from "../api/bindings";
import { t } from "./i18n";

export const TRANSPORTS: Record<Transport, string> = {
  stdio: "stdio",
  http: "Streamable HTTP",
  sse: "SSE",
};
export const APIS: Record<Api, string> = {
  anthropic: "Anthropic Messages",
  chat: "OpenAI Chat Completions",
  responses: "OpenAI Responses",
};

export function layerName(layer: Layer) {
  return {
    file: t("File", "文件"),
    entry: t("Entry", "条目"),
    launch: t("Launch", "启动"),
    transport: t("Transport", "传输"),
    handshake: t("Handshake", "握手"),
    tools: t("Tools", "工具"),
    results: t("Results", "结果"),
    model: t("Model", "模型"),
  }[layer];
}

export function originName(origin: Origin) {
  return {
    tap: "tap",
    probe: t("probe", "探测"),
    playground: t("playground", "调试台"),
    page: t("page", "页面"),
    proxy: t("proxy", "代理"),
    trace: t("trace", "跟踪"),
    import: t("import", "导入"),
    "import-page": t("imported page", "导入的页面"),
  }[origin];
}

/** Such messages passed between a tool's page and its host, and not to a server. */
export const isOfPage = (origin: Origin) => origin === "page" || origin === "import-page";

export function options<K extends string>(labels: Record<K, string>) {
  return Object.entries(labels) as [K, string][];
}
