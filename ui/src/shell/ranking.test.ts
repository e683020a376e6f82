import { expect, test } from "vitest";
import { ranked } from "./ranking";

test("a name that is typed whole comes before longer ones", () => {
  const labels = ["Server: cline/srv-21", "Server: cline/other", "服务器：cline/srv-2"];
  const commands = labels.map((label) => ({ label, place: "" }));
  for (const query of ["srv-2", "cline/srv-2"])
    expect(ranked(commands, query).map(({ label }) => label)).toEqual([labels[2], labels[0]]);
});
