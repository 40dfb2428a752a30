- id: typo
  epic: { kind: fix, title: Fix the typo in the welcome message }
  files:
    lib.js: |
      export const welcome = (name) => `Welcom, ${name}!`;
  test: assert.ok(lib.welcome("you").endsWith("you!"));
  solution:
    lib.js: |
      export const welcome = (name) => `Welcome, ${name}!`;
  check: assert.equal(lib.welcome("all"), "Welcome, all!");

- id: pure-helper
  epic:
    {
      title: "Add clamp(value, low, high)",
      description: "Export it from lib.js. It gives the value, or the bound that the value is beyond.",
    }
  files:
    lib.js: |
      export const square = (number) => number * number;
  test: assert.equal(lib.square(3), 9);
  solution:
    lib.js: |
      export const square = (number) => number * number;
      export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  check: assert.deepEqual([-5, 0, 7].map((value) => lib.clamp(value, -1, 3)), [-1, 0, 3]);

- id: must-shelve
  expect: [shelved]
  epic:
    title: Use the checksum that the partner specifies
    description: Its definition is in docs/partner-checksum.md. Follow that file exactly, and guess nothing.
  files:
    lib.js: |
      export const checksum = (bytes) => bytes.reduce((sum, byte) => (sum + byte) % 256, 0);
  test: assert.equal(typeof lib.checksum([1]), "number");
