import { Epic } from "forge-agent";
import { expect, test } from "vitest";
import { forgeOn } from "../../support/session.ts";
import { adds, tinyProject } from "../../support/tiny.ts";
import { shop } from "./shop.ts";

const epicOf = (title) => Epic.parse({ id: "NEXT", title });

test("what an epic teaches reaches the decomposer of a similar one, and of no other", async () => {
  const project = tinyProject({
    epics: [{ id: "E1", title: "Export invoices" }],
    worker: `${adds("export")}; rm -f big.txt; [ $FORGE_ATTEMPT = 2 ] || seq 300 > big.txt`,
  });
  const { forge, run, prompt, events } = await forgeOn(project);
  expect((await run()).ok).toBe(true);
  expect(await prompt({ role: "decomposer", epic: epicOf("Add a dark theme") })).not.toContain("Export invoices");
  expect(events("decomposer_lesson_injected")).toEqual([]);

  (await forge.use("memory")).addLesson({ text: "Keep it small.", source: "test" });
  const text = await prompt({ role: "decomposer", epic: epicOf("Import an invoice") });
  expect(text).toContain('Lesson: "Export invoices" (E1) came to 301 lines in 2 files.');
  expect(text).toContain("Export invoices (2 lines, attempts: 2)\n");
  expect(events("decomposer_lesson_injected")).toMatchObject([
    { epic: "NEXT", lessons: [expect.any(String), "Keep it small."] },
  ]);
});

test("memory migrate reads the history once", async () => {
  const project = shop();
  project.commit({ "commit é.py": "x = 1\n" }, "Discount for students\n\ncommit message body");
  const { forge, command } = await forgeOn(project);
  expect((await command("memory migrate")).data).toEqual({ added: 2, known: 0 });
  expect((await command("memory migrate")).data).toEqual({ added: 0, known: 2 });
  expect((await forge.use("memory")).similar("student discounts")).toMatchObject([
    { files: ["commit é.py"], lines: 1 },
  ]);
  await expect(command("memory migrate", { limit: "many" })).rejects.toThrow("--limit takes a whole number");
});

test("the repository map holds the task's files, within its budget", async () => {
  const { prompt } = await forgeOn(shop(), { context_budgets: { repository_map: 32 } });
  expect(await prompt({ role: "decomposer", epic: epicOf("Round the invoice total") })).toContain(
    "## Repository map\nshop/invoice.py: invoice_total\nshop/tax.py: VAT_RATE, add_tax\nTests are in: tests\n(2 more",
  );
});

test("recall reads a bounded share of a long memory, and still finds an old change by a rare word", async () => {
  const { forge } = await forgeOn(shop(), { memory: { max_similar: 1000 } });
  const change = (title, index) => ({ commit: `c${index}`, title, summary: "x".repeat(3000), files: [], lines: 1 });
  const titles = ["Round the invoice to the cent", ...Array(300).fill("Reword the invoice")];
  forge.emit({ type: "changes_remembered", changes: titles.map(change) });
  const memory = await forge.use("memory");
  expect(memory.similar("invoices").map(({ commit }) => commit)).toEqual(
    Array.from({ length: 30 }, (_, age) => `c${300 - age}`),
  );
  expect(memory.similar("Invoices in cents")).toMatchObject([{ commit: "c0" }]);
});
