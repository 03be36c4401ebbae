/** The TodoMVC flows as a Playwright user writes them. Takes the library, a flow and a port. */
import process from "node:process";

const [library, flow, port] = process.argv.slice(2);
const { chromium } = await import(library);
const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
const [page] = browser.contexts()[0].pages();

const showing = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
const filter = (hasText) => page.locator("#filters a", { hasText }).click();

async function add(...todos) {
  const field = page.locator("#new-todo");
  for (const todo of todos) {
    await field.fill(todo);
    await field.press("Enter");
  }
  await showing("#todo-count", String(todos.length));
}

async function clearAll() {
  await page.locator("#toggle-all").click();
  await page.locator("#clear-completed").click();
  await page.locator("#todo-count").waitFor({ state: "hidden" });
}

const FLOWS = {
  async shared() {
    await showing("#new-todo");
    await add("Buy milk", "Walk the dog", "Pay rent");
    await page.locator("#todo-list input").first().click();
    await showing("#clear-completed", "Clear completed (1)");
    await filter("Active");
    await page.getByText("Buy milk").waitFor({ state: "hidden" });
    await page.getByText("Walk the dog").waitFor();
    await filter("Completed");
    await showing("#todo-list", "Buy milk");
    await filter("All");
    await clearAll();
  },

  async example() {
    await add("Water the plants", "Post the letter");
    await page.locator("#todo-list .toggle").last().click();
    await showing("#todo-count", "1");
    await filter("Active");
    await page.getByText("Post the letter").waitFor({ state: "hidden" });
    await showing("#todo-list", "Water the plants");
    await filter("All");
    await page.getByText("Post the letter").waitFor();
    await clearAll();
  },
};

await FLOWS[flow]();
// For a browser that it attached to, this only disconnects.
await browser.close();
console.log("passed");
