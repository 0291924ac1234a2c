// Uses the page in headless Chromium: node browser.js URL SCREENSHOT_FOLDER. tests/cli/page.rs sets the scene.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [url, shots] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
try {
  const page = await browser.newPage({ viewport: { width: 1100, height: 760 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (message) => /Content Security/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  const see = (text, within = page) => within.getByText(text).filter({ visible: true }).first().waitFor();
  const shoot = async (name) => {
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${shots}/${name}-${colorScheme}.png` });
    }
  };
  const tabTo = async (target) => {
    for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
      assert(presses < 60, "the keyboard does not reach it");
      await page.keyboard.press("Tab");
    }
  };

  await page.goto(url);
  for (const text of ["sandboxed", "all of your rights", "not approved", "It may rewrite tool calls", "<img src=x>"]) await see(text);
  await shoot("hooks");
  await tabTo(page.getByRole("switch", { name: "secrets" }));
  await Promise.all([page.waitForResponse(/switch/), page.keyboard.press("Space")]);

  await tabTo(page.getByRole("button", { name: "New hook" }));
  await page.keyboard.press("Enter");
  await page.keyboard.type("no-force");
  const [script, result] = [page.getByLabel("Script"), page.locator("#result")];
  const starter = await script.inputValue();
  await script.fill("function onEvent() {\n  oops();\n}");
  await page.getByRole("button", { name: "Try" }).click();
  await see("no-force.js:2", result);
  await script.fill(starter);
  await page.getByRole("button", { name: "Try" }).click();
  await see("Use --force-with-lease.", result);
  await shoot("editor");
  await tabTo(page.getByRole("button", { name: "Save" }));
  await page.keyboard.press("Enter");
  await page.getByRole("switch", { name: "no-force", checked: true }).waitFor();

  await page.getByRole("link", { name: "Activity" }).click();
  await see("100,000 events");
  assert.equal(await page.locator("details").count(), 100);
  await see("100,000 calls");
  await page.getByLabel("Verdict").selectOption("deny");
  await see("10,000 events");
  await tabTo(page.locator("summary").first());
  await page.keyboard.press("Enter");
  await see("<script>alert(1)</script>", page.locator("details[open] table"));
  await shoot("activity");

  console.log("waiting for an event");
  await see("10,001 events");
  await see("force-with-lease", page.locator("details").first());
  assert.equal(await page.locator("details[open]").count(), 1, "a new event closed the open one");
  assert.equal(await page.locator("main img, main script").count(), 0);
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
