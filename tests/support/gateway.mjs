// A model gateway that speaks the four streaming APIs.
import { reply, serve } from "./servers.mjs";

const named = (type, data = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

/** Each gives the events of a reply that is either text or one tool call. */
const STREAMS = {
  "/messages": ({ text, call }, model) => [
    named("message_start", {
      message: {
        id: `msg_${call?.id ?? 1}`,
        type: "message",
        role: "assistant",
        model,
        content: [],
        usage,
      },
    }),
    named("content_block_start", {
      index: 0,
      content_block: call
        ? { type: "tool_use", id: call.id ?? "call_1", name: call.name, input: {} }
        : { type: "text", text: "" },
    }),
    named("content_block_delta", {
      index: 0,
      delta: call
        ? { type: "input_json_delta", partial_json: call.arguments }
        : { type: "text_delta", text },
    }),
    named("content_block_stop", { index: 0 }),
    named("message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }),
    named("message_stop"),
  ],
  "/chat/completions": ({ text, call }, model) => {
    const chunk = (choice) =>
      `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", model, choices: [{ index: 0, ...choice }] })}\n\n`;
    const delta = call
      ? {
          tool_calls: [
            {
              index: 0,
              id: call.id ?? "call_1",
              type: "function",
              function: { name: call.name, arguments: call.arguments },
            },
          ],
        }
      : { content: text };
    return [
      chunk({ delta: { role: "assistant", ...delta } }),
      chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }),
      "data: [DONE]\n\n",
    ];
  },
  "/responses": ({ text, call }, model) => {
    const content = [{ type: "output_text", text, annotations: [] }];
    const item = call
      ? {
          type: "function_call",
          id: "f",
          call_id: call.id ?? "call_1",
          status: "completed",
          ...call,
        }
      : { type: "message", id: "m", role: "assistant", status: "completed", content };
    const begun = call ? { ...item, arguments: "" } : { ...item, content: [] };
    const place = { item_id: item.id, output_index: 0, content_index: 0 };
    const response = { id: "r", object: "response", created_at: 1, model };
    return [
      named("response.created", { response: { ...response, output: [] } }),
      named("response.output_item.added", { output_index: 0, item: begun }),
      call
        ? named("response.function_call_arguments.delta", { ...place, delta: call.arguments })
        : named("response.output_text.delta", { ...place, delta: text }),
      named("response.output_item.done", { output_index: 0, item }),
      named("response.completed", {
        response: { ...response, status: "completed", output: [item], usage },
      }),
    ];
  },
  ":streamGenerateContent": ({ text, call }) => {
    const part = call
      ? { functionCall: { name: call.name, args: JSON.parse(call.arguments) } }
      : { text };
    const candidate = { content: { role: "model", parts: [part] }, finishReason: "STOP" };
    return [`data: ${JSON.stringify({ candidates: [candidate] })}\n\n`];
  },
};

export function events(request, turn = { text: "OK" }) {
  const api = Object.keys(STREAMS).find((path) => request.url.split("?")[0].endsWith(path));
  return api && STREAMS[api](turn, JSON.parse(request.body).model);
}

export function stream(response, parts) {
  reply(response, 200, parts.join(""), { "content-type": "text/event-stream" });
}

/** With `call`, the model makes that call until it has been sent a result. If it `goesOn`, until `call` gives none. */
export function gateway(box, { prefix = "/v1", call, goesOn } = {}) {
  return serve(box, (request, response) => {
    if (request.url === `${prefix}/models`)
      return reply(response, 200, { data: [{ id: "model-b" }, { id: "model-a" }] });
    const hasResult = /"tool_result"|"role":"tool"|"function_call_output"/.test(request.body);
    const isApi =
      request.method === "POST" &&
      Object.keys(STREAMS).some((path) => request.url.split("?")[0] === prefix + path);
    if (!isApi) return reply(response, 404, { error: { message: "no such route" } });
    const next = goesOn || !hasResult ? call?.(request) : undefined;
    stream(response, events(request, next && { call: next }));
  });
}
