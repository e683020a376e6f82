// The daily jobs, with sixty servers and five projects in a small window.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cell } from "../support/cards.mjs";
import { CLAUDE, CLINE, CODEX, eventually, scratch } from "../support/scratch.mjs";
import { entry, odd, official, toml } from "../support/servers.mjs";
import { KEYS, openWindow } from "../support/window.mjs";

const [OLD, NEW] = ["tok-Old4f9a2c77e1", "tok-New8b3d5a90c2"];

function sixtyServers(box) {
  const many = Array.from({ length: 57 }, (_, n) => [
    `srv-${n + 1}`,
    entry(odd(), { env: { API_KEY: `key-Of${n}x81726354` } }),
  ]);
  const github = entry(odd(), { env: { GITHUB_TOKEN: OLD } });
  const own = { github, memory: entry(official("memory")), db: entry(odd()) };
  const folders = ["shop", "blog", "docs", "api", "内部工具"].map((name) => `work/${name}`);
  for (const folder of folders)
    box.write(`${folder}/.mcp.json`, { mcpServers: { site: entry(odd()) } });
  const projects = Object.fromEntries(
    folders.map((it) => [box.path(it), { hasTrustDialogAccepted: true }]),
  );
  box.write(CLAUDE, { mcpServers: { ...own, ...Object.fromEntries(many) }, projects });
  const db = entry(odd("old"), { env: { DEBUG: "1" } });
  box.write(CLINE, { mcpServers: { ...own, db, ...Object.fromEntries(many.slice(0, 20)) } });
  box.write(CODEX, toml("github", odd(), `env = { GITHUB_TOKEN = "${OLD}" }\n`));
}

for (const language of ["en", "zh"]) {
  // Each step builds on the one before.
  test(`the daily jobs, in ${language}`, async (t) => {
    const box = scratch(t);
    sixtyServers(box);
    const window = await openWindow(box);
    await window.resize(1024, 640);
    await window.run("preferences.set_appearance", { language, theme: "light" });
    const say = (en, zh) => (language === "en" ? en : zh);
    const click = (en, zh) => window.click(say(en, zh));
    const apply = async () => {
      await click("Apply", "应用");
      await window.click(null, ".toasts .icon");
    };
    const review = async () => {
      await click("Review the change", "查看更改");
      await apply();
    };
    const more = async (en, zh) => {
      await click("Sets, secrets and setup", "组合、密钥和设置文件");
      await window.click(say(en, zh), "[role=menuitem]");
    };
    const look = async (name) => {
      await window.screenshot(`daily-${name}-${language}`);
      if (language === "en") assert.deepEqual(await window.accessibilityViolations(), []);
    };
    t.afterEach(() => window.cancelDialogs());

    await t.test("a token is replaced everywhere, and those servers are checked", async () => {
      await more("Replace a secret…", "替换密钥…");
      await window.sees("codex/github");
      await look("secrets");
      await click("Replace GITHUB_TOKEN", "替换 GITHUB_TOKEN");
      await window.keys("input[type=password]", NEW);
      await look("secret");
      await click("Review the change", "查看更改");
      await window.sees("config.toml");
      assert.doesNotMatch(await window.text(), /Old4f9|New8b3/);
      await click("Apply", "应用");
      await window.find(".secret-place", say("tools", "个工具"));
      await window.screenshot(`daily-checked-${language}`);
      assert.ok([CLAUDE, CLINE, CODEX].every((file) => box.read(file).includes(NEW)));
    });

    await t.test("a copy that differs is named by field, and made to match", async () => {
      await window.click(null, cell("claude-code/db"));
      await window.find(".difference", say("Variable DEBUG", "变量 DEBUG"));
      await look("copies");
      await click("Make the others match", "让其他副本与它一致");
      await apply();
      await window.lacks(".difference");
      assert.deepEqual(box.readJson(CLINE).mcpServers.db.args, odd().slice(1));
    });

    await t.test("tools are switched by tick and by pattern", async () => {
      await window.click(null, cell("claude-code/memory"));
      await window.click(say("Check", "检查"), ".server-pane button");
      await click("Select the tool open_nodes", "选择工具 open_nodes");
      await window.type(say("Tools by pattern", "按模式选择工具"), "delete_*");
      await look("tools");
      await click("Switch these tools off", "关闭这些工具");
      await window.sees(say("Switch off 4 tools", "的 4 个工具"));
      await apply();
      assert.match(
        box.read(CLAUDE),
        /delete_relations[\s\S]*open_nodes|open_nodes[\s\S]*delete_relations/,
      );
      await window.keys(cell("claude-code/memory"), KEYS.escape);
      await window.lacks(".server-pane");
    });

    await t.test(
      "a set is saved from the selection, and used for a project and a client",
      async () => {
        await click("Select github", "选择 github");
        await click("Select db", "选择 db");
        await click("Save as a set…", "存为组合…");
        await window.keys("input", `lean${KEYS.enter}`);
        await click("Apply", "应用");
        await window.choose(say("Project", "项目"), "shop · ~/work/shop");
        await window.find("[aria-label=lean]");
        await look("sets");
        await click("Use lean", "使用 lean");
        await window.sees(say("Not switched", "未切换"));
        await look("set-in-project");
        await apply();
        assert.equal(
          box.readJson(CLAUDE).projects[box.path("work/shop")].disabledMcpServers.length,
          59,
        );
        await more("Sets…", "组合…");
        await window.choose(say("Client", "客户端"), "Cline");
        await click("Use lean", "使用 lean");
        await click("Apply", "应用");
        await window.find(cell("cline/memory"), say("Off", "已关闭"));
        await window.screenshot(`daily-grid-${language}`);
        await click("Clear the selection", "清除选择");
      },
    );

    await t.test("a setup shows its commands, and asks for its secrets", async () => {
      const env = { TEAM_TOKEN: "<secret-TEAM_TOKEN>" };
      const servers = [
        { name: "team", clients: ["codex"], command: "team-server", args: ["<home>/team"], env },
      ];
      await more("Import a setup…", "导入设置文件…");
      await window.keys("textarea", JSON.stringify({ mcplumbSetup: 1, servers }));
      await window.sees(`team-server ${box.path("team")}`);
      await window.type("TEAM_TOKEN", "tok-Team12345");
      await look("setup");
      await review();
      assert.match(box.read(CODEX), /TEAM_TOKEN = "tok-Team12345"/);
    });

    await t.test("mcplumb is added to a client for its agent", async () => {
      await more("Let an agent use mcplumb…", "让智能体使用 mcplumb…");
      await look("agent");
      await click("Add to Codex", "添加到 Codex");
      await apply();
      await eventually(() => box.read(CODEX).includes("[mcp_servers.mcplumb]"));
    });
  });
}
