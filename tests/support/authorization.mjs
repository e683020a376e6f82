// An MCP server behind OAuth, whose refresh tokens work only once.
import { createHash } from "node:crypto";
import { answerMcp, reply, serve } from "./servers.mjs";

export async function protectedServer(box) {
  const state = { issued: 0, valid: null, challenge: null, refreshes: 0 };
  const tokens = () => {
    state.valid = `secret-access-${++state.issued}`;
    return {
      access_token: state.valid,
      token_type: "Bearer",
      expires_in: 3600,
      refresh_token: `secret-refresh-${state.issued}`,
    };
  };
  const server = await serve(box, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    const form = new URLSearchParams(request.body);
    const routes = {
      "/.well-known/oauth-protected-resource/mcp": () =>
        reply(response, 200, {
          resource: `${server.url}/mcp`,
          authorization_servers: [server.url],
        }),
      "/.well-known/oauth-authorization-server": () =>
        reply(response, 200, {
          issuer: server.url,
          authorization_endpoint: `${server.url}/authorize`,
          token_endpoint: `${server.url}/token`,
          registration_endpoint: `${server.url}/register`,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
        }),
      "/register": () =>
        reply(response, 201, { ...JSON.parse(request.body), client_id: "registered" }),
      "/authorize"() {
        if (state.refuses) {
          const query = `error=access_denied&state=${searchParams.get("state")}`;
          return reply(response, 302, "", {
            location: `${searchParams.get("redirect_uri")}?${query}`,
          });
        }
        state.asked = Object.fromEntries(searchParams);
        state.challenge = searchParams.get("code_challenge");
        reply(response, 302, "", {
          location: `${searchParams.get("redirect_uri")}?code=secret-code&state=${searchParams.get("state")}`,
        });
      },
      "/token"() {
        if (state.isBroken) return reply(response, 500, "<html>down</html>");
        state.resource = form.get("resource");
        const isProven =
          createHash("sha256")
            .update(form.get("code_verifier") ?? "")
            .digest("base64url") === state.challenge;
        const isRefresh = form.get("refresh_token") === `secret-refresh-${state.issued}`;
        state.refreshes += Number(form.has("refresh_token"));
        if (isProven || isRefresh) reply(response, 200, tokens());
        else reply(response, 400, { error: "invalid_grant" });
      },
      "/mcp"() {
        if (request.headers.authorization === `Bearer ${state.valid}`) answerMcp(request, response);
        else
          reply(response, 401, "", {
            "www-authenticate": `Bearer resource_metadata="${server.url}/.well-known/oauth-protected-resource/mcp"`,
          });
      },
    };
    (routes[pathname] ?? (() => reply(response, 404, "")))();
  });
  return { url: `${server.url}/mcp`, state };
}

/** Makes BROWSER a user who agrees to everything. */
export function agreeableBrowser(box) {
  box.env.BROWSER = box.write(
    "browser",
    `#!${process.execPath}\nfetch(process.argv[2]).catch(() => {});\n`,
    0o755,
  );
}
