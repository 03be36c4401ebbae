/** The TodoMVC flow's steps as a Playwright user writes them. Takes the library's path and a port. */
import process from "node:process";

const [library, port] = process.argv.slice(2);
const { chromium } = await import(library);
const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
const [page] = browser.contexts()[0].pages();
const link = (name) => page.locator("#filters a", { hasText: name });

const field = page.locator("#new-todo");
await field.waitFor();
for (const todo of ["Buy milk", "Walk the dog", "Pay rent"]) {
  await field.fill(todo);
  await field.press("Enter");
}
await page.locator("#todo-count", { hasText: "3" }).waitFor();
await page.locator("#todo-list input").first().click();
await page.locator("#clear-completed", { hasText: "Clear completed (1)" }).waitFor();
await link("Active").click();
await page.getByText("Buy milk").waitFor({ state: "hidden" });
await page.getByText("Walk the dog").waitFor();
await link("Completed").click();
await page.locator("#todo-list", { hasText: "Buy milk" }).waitFor();
await link("All").click();
await page.locator("#toggle-all").click();
await page.locator("#clear-completed").click();
await page.locator("#todo-count").waitFor({ state: "hidden" });

// For a browser that it attached to, this only disconnects.
await browser.close();
console.log("passed");
