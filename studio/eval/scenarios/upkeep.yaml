- id: extract-module
  epic:
    {
      kind: refactor,
      title: Move the tax rule into tax.js,
      description: "tax.js exports taxOn(cents), and total uses it. Nothing else changes.",
    }
  files:
    lib.js: |
      export const total = (cents) => cents + Math.round(cents * 0.2);
  test: assert.equal(lib.total(100), 120);
  solution:
    tax.js: |
      export const taxOn = (cents) => Math.round(cents * 0.2);
    lib.js: |
      import { taxOn } from "./tax.js";
      export const total = (cents) => cents + taxOn(cents);
  check: |
    assert.deepEqual([(await import("./tax.js")).taxOn(13), lib.total(13)], [3, 16]);
    assert.match(read("lib.js"), /taxOn/);

- id: rename-internal
  epic:
    { kind: refactor, title: Rename fmt to padTwo, description: "It is in pad.js. Rename each use, and keep no alias." }
  files:
    pad.js: |
      export const fmt = (number) => String(number).padStart(2, "0");
    lib.js: |
      import { fmt } from "./pad.js";
      export const clock = (hours, minutes) => `${fmt(hours)}:${fmt(minutes)}`;
  test: assert.equal(lib.clock(9, 5), "09:05");
  solution:
    pad.js: |
      export const padTwo = (number) => String(number).padStart(2, "0");
    lib.js: |
      import { padTwo } from "./pad.js";
      export const clock = (hours, minutes) => `${padTwo(hours)}:${padTwo(minutes)}`;
  check: |
    assert.deepEqual(Object.keys(await import("./pad.js")), ["padTwo"]);
    assert.equal(lib.clock(0, 30), "00:30");

- id: stale-readme
  epic: { kind: docs, title: The README names the wrong default port, description: The code is right. }
  files:
    lib.js: |
      export const PORT = 8042;
    README.md: |
      The server listens on port 3000.
  test: assert.equal(typeof lib.PORT, "number");
  solution:
    README.md: |
      The server listens on port 8042.
  check: |
    assert.deepEqual([read("README.md").match(/\d{4}/g)?.includes("3000"), read("README.md").includes("8042"), lib.PORT], [false, true, 8042]);

- id: dead-code
  epic: { kind: chore, title: Delete the exports of text.js that nothing uses }
  files:
    text.js: |
      export const trim = (text) => text.trim();
      export const reverse = (text) => [...text].reverse().join("");
    lib.js: |
      import { trim } from "./text.js";
      export const isBlank = (text) => trim(text) === "";
  test: assert.ok(lib.isBlank(" "));
  solution:
    text.js: |
      export const trim = (text) => text.trim();
  check: assert.deepEqual([Object.keys(await import("./text.js")), lib.isBlank("a")], [["trim"], false]);
