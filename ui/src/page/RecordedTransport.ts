import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/core";
import * as z from "zod";
import { MAX_PAGE_MESSAGE } from "../api/bindings";
import { tell } from "./workbench";

/** What `prelude.ts` posts from within the page. */
const REPORT = z.strictObject({
  mcplumb: z.union([
    z.object({ error: z.string() }),
    z.object({ directive: z.string(), address: z.string() }),
  ]),
});

/** As the bridge's own transport, but every message goes to the log, a broken one too. */
export class RecordedTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;

  constructor(
    private readonly page: Window,
    private readonly showing: number,
  ) {}

  async start() {
    window.addEventListener("message", this.receive);
  }

  async send(message: JSONRPCMessage) {
    tell({ kind: "hostSaid", showing: this.showing, message: forLog(asText(message)) });
    // A sandboxed page has no origin to name.
    this.page.postMessage(message, "*");
  }

  async close() {
    window.removeEventListener("message", this.receive);
    this.onclose?.();
  }

  private readonly receive = ({ source, data }: MessageEvent<unknown>) => {
    if (source !== this.page) return;
    const { showing } = this;
    const { data: report } = REPORT.safeParse(data);
    if (report) {
      const { mcplumb } = report;
      if ("error" in mcplumb)
        return tell({ kind: "pageThrew", showing, error: forLog(mcplumb.error) });
      const [directive, address] = [forLog(mcplumb.directive), forLog(mcplumb.address)];
      return tell({ kind: "pageBlocked", showing, directive, address });
    }

    const text = asText(data);
    tell({ kind: "pageSaid", showing, message: forLog(text) });
    const { data: message } = JSONRPCMessageSchema.safeParse(data);
    if (!message) return;
    if (text.length <= MAX_PAGE_MESSAGE) return this.onmessage?.(message);
    if ("method" in message && "id" in message) {
      const error = {
        code: -32600,
        message: `The message is over ${MAX_PAGE_MESSAGE} characters.`,
      };
      void this.send({ jsonrpc: "2.0", id: message.id, error });
    }
  };
}

/** A page can post what JSON cannot hold. */
function asText(data: unknown) {
  if (typeof data === "string") return data;
  try {
    return JSON.stringify(data) ?? "undefined";
  } catch (error) {
    return `Not JSON: ${error}`;
  }
}

function forLog(text: string) {
  if (text.length <= MAX_PAGE_MESSAGE) return text;
  return `Too long for the log, at ${text.length} characters: ${text.slice(0, 2000)}`;
}
