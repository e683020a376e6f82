// A search that skips most of the log finds what a scan of all of it finds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { record } from "../support/exports.mjs";
import { scratch, seeded } from "../support/scratch.mjs";

const WORDS = ["天气", "Tiger", "naïve", "a/b%c", "-32601", "北京"];

test("each word is found wherever it is, also after pruning and in a log without filters", async (t) => {
  const box = scratch(t);
  const random = seeded(1);
  const texts = Array.from({ length: 24_000 }, (_, index) =>
    random(900) ? `plain ${index}` : `${WORDS[random(6)]} ${WORDS[random(6)]} ${index}`,
  );
  const line = (text) => `${JSON.stringify({ jsonrpc: "2.0", method: "m", params: { text } })}\n`;
  await record(box, "s", texts.map(line).join("").replaceAll("北京", "\\u5317\\u4eac"));
  const blocks = async () => Number(await box.sql("traffic", "SELECT count(*) FROM search_blocks"));
  const assertFound = async (among) => {
    for (const words of [...WORDS.map((word) => [word]), ["tIGER", "天气"]]) {
      const found = (await box.frames(words.join(" "))).map(
        ({ raw }) => JSON.parse(raw).params.text,
      );
      const holds = (text) =>
        words.every((word) => text.toLowerCase().includes(word.toLowerCase()));
      assert.deepEqual(new Set(found), new Set(among.filter(holds)), words.join());
    }
  };
  assert.ok((await blocks()) > 5);
  await assertFound(texts);

  await box.sql("traffic", "DELETE FROM search_blocks");
  await assertFound(texts);
  assert.ok((await blocks()) > 5);

  await box.ok("log --max-size 2");
  const left = await box.sql(
    "traffic",
    "SELECT CAST(raw AS TEXT) ->> '$.params.text' FROM frames WHERE kind = 'notification'",
  );
  await assertFound(left.split("\n"));
  await box.ok("log --clear");
  assert.equal(await blocks(), 0);
});
