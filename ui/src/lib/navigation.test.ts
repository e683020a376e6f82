import { expect, test } from "vitest";
import { serverRow } from "../testing/samples";
import { openExchange, screen, serverFilter, traffic, trafficFilter } from "./navigation";

test.each([
  ["cline", "db", "client:cline server:db "],
  [null, "db", "server:db "],
  [null, "my db", 'server:"my db" '],
  [null, "a,b", 'server:"a,b" '],
])("the filter for %s and %s is %j", (client, server, filter) => {
  expect(serverFilter(client, server)).toBe(filter);
});

test("a server is found by its name only where no other can have it", () => {
  expect(trafficFilter(serverRow())).toBe("client:cline server:db ");
  expect(trafficFilter(serverRow({ project: "/home/al/app" }))).toBe("server-id:k1 ");
  expect(trafficFilter(serverRow({ address: "cline:user/db" }))).toBe("server-id:k1 ");
});

test("opening an exchange goes to Traffic, filtered to it and with it selected", () => {
  openExchange(7);
  expect([screen.get(), traffic.get()]).toEqual(["traffic", { filter: "id:7 ", selected: 7 }]);
});
