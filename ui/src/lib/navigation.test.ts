import { expect, test } from "vitest";
import { openExchange, screen, traffic } from "./navigation";

test("opening an exchange goes to Traffic, filtered to it and with it selected", () => {
  openExchange(7);
  expect([screen.get(), traffic.get()]).toEqual([
    "traffic",
    { filter: "id:7 ", selected: 7, view: "exchanges", paused: false },
  ]);
});
