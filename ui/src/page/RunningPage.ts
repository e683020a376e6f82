import { type BaseContext, ProtocolError } from "@modelcontextprotocol/client";
import {
  AppBridge,
  type McpUiDisplayMode,
  type McpUiHostCapabilities,
  type McpUiHostContext,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { type CallEnding, type ShowingView, VERSION } from "../api/bindings";
import { RecordedTransport } from "./RecordedTransport";
import { ask, tell } from "./workbench";

const TEARDOWN_MS = 1000;
const CAPABILITIES: McpUiHostCapabilities = {
  openLinks: {},
  serverTools: {},
  serverResources: {},
  logging: {},
  message: { text: {} },
  updateModelContext: { text: {}, structuredContent: {} },
};

export interface PageEvents {
  onConnected: () => void;
  onHeight: (pixels: number) => void;
  /** Returns the mode that it then has. */
  onDisplayMode: (wanted: McpUiDisplayMode) => McpUiDisplayMode;
  /** What a chat would hand to its model. */
  onForModel: (kind: "message" | "context", params: unknown) => void;
}

/** A page in its frame, with the bridge to it. React cannot wait for a teardown, so it owns neither. */
export class RunningPage {
  private readonly frame = document.createElement("iframe");
  private readonly bridge: AppBridge;
  private isConnected = false;
  private ending: CallEnding | undefined;

  constructor(
    private readonly showing: ShowingView,
    private context: McpUiHostContext,
    events: PageEvents,
  ) {
    const hostInfo = { name: "mcplumb", version: VERSION };
    const bridge = new AppBridge(null, hostInfo, CAPABILITIES, { hostContext: context });
    bridge.oncalltool = passOn("tools/call");
    bridge.onreadresource = passOn("resources/read");
    bridge.onlistresources = passOn("resources/list");
    bridge.onlistresourcetemplates = passOn("resources/templates/list");
    bridge.onopenlink = passOn("ui/open-link");
    bridge.onrequestdisplaymode = async ({ mode }) => ({ mode: events.onDisplayMode(mode) });
    bridge.onmessage = async (params) => {
      events.onForModel("message", params);
      return {};
    };
    bridge.onupdatemodelcontext = async (params) => {
      events.onForModel("context", params);
      return {};
    };
    bridge.addEventListener("sizechange", ({ height }) => {
      if (height !== undefined) events.onHeight(height);
    });
    // Also comes again, from a page that has reloaded itself.
    bridge.addEventListener("initialized", () => {
      this.isConnected = true;
      events.onConnected();
      bridge.setHostContext(this.context);
      void bridge.sendToolInput({ arguments: JSON.parse(showing.arguments) });
      this.sendEnding();
    });
    this.bridge = bridge;
  }

  async start(parent: HTMLElement, url: string) {
    this.frame.setAttribute("sandbox", "allow-scripts allow-forms");
    this.frame.title = this.showing.uri;
    parent.append(this.frame);
    const page = this.frame.contentWindow;
    if (!page) return;
    await this.bridge.connect(new RecordedTransport(page, this.showing.id));
    this.frame.src = url;
  }

  setContext(context: McpUiHostContext) {
    this.context = context;
    if (this.isConnected) this.bridge.setHostContext(context);
  }

  setEnding(ending: CallEnding) {
    this.ending = ending;
    if (this.isConnected) this.sendEnding();
  }

  async stop() {
    this.frame.hidden = true;
    if (this.isConnected) {
      // The log shows it, if the page refuses or does not answer.
      await this.bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => {});
    }
    await this.bridge.close();
    this.frame.remove();
    tell({ kind: "unloaded", showing: this.showing.id });
  }

  private sendEnding() {
    const { ending, bridge } = this;
    if (ending?.kind === "result") void bridge.sendToolResult(JSON.parse(ending.result));
    if (ending?.kind === "cancelled") void bridge.sendToolCancelled({ reason: ending.reason });
  }
}

/** The workbench decides what a page may ask of its server. */
function passOn<Result>(method: string) {
  return async (params: unknown, { mcpReq }: BaseContext): Promise<Result> => {
    const progressToken = mcpReq._meta?.progressToken;
    const answer = await ask(method, params, mcpReq.signal, (report) => {
      if (progressToken === undefined) return;
      const params = { ...JSON.parse(report), progressToken };
      void mcpReq.notify({ method: "notifications/progress", params });
    });
    if (answer.kind === "result") return JSON.parse(answer.result);
    const error: { code: number; message: string; data?: unknown } = JSON.parse(answer.error);
    throw new ProtocolError(error.code, error.message, error.data);
  };
}
