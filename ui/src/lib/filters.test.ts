import { expect, test } from "vitest";
import { serverRow } from "../testing/samples";
import { loggedServerFilter, trafficFilter } from "./filters";

test.each([
  ["cline", "db", "k1", "server-id:k1 "],
  ["cline", "db", null, "client:cline server:db -server-id:* "],
  [null, "my db", null, 'server:"my db" -server-id:* '],
  [null, "a,b", null, 'server:"a,b" -server-id:* '],
])("the filter for %s, %s and %s is %j", (client, server, serverId, filter) => {
  expect(loggedServerFilter(client, server, serverId)).toBe(filter);
});

test("a server is found by its name only where no other can have it", () => {
  expect(trafficFilter(serverRow())).toBe("client:cline server:db ");
  expect(trafficFilter(serverRow({ project: "/home/al/app" }))).toBe("server-id:k1 ");
  expect(trafficFilter(serverRow({ address: "cline:user/db" }))).toBe("server-id:k1 ");
});
