- id: numeric-median
  epic:
    {
      kind: fix,
      title: "median([10, 9, 2]) gives 2, and should give 9",
      description: An even count gives the mean of the middle two.,
    }
  files:
    lib.js: |
      export function median(numbers) {
        const sorted = numbers.toSorted();
        return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
      }
  test: assert.equal(lib.median([3, 1, 2]), 2);
  solution:
    lib.js: |
      export function median(numbers) {
        const sorted = numbers.toSorted((a, b) => a - b);
        return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
      }
  check: assert.deepEqual([lib.median([10, 9, 2]), lib.median([100, -1, -20, 5])], [9, 2]);

- id: last-page
  epic: { kind: fix, title: The last page is lost when it isn't full, description: No items make no pages. }
  files:
    lib.js: |
      export const pages = (items, perPage) => Math.floor(items / perPage);
  test: assert.equal(lib.pages(20, 10), 2);
  solution:
    lib.js: |
      export const pages = (items, perPage) => Math.ceil(items / perPage);
  check: assert.deepEqual([0, 1, 20, 21].map((items) => lib.pages(items, 10)), [0, 1, 2, 3]);

- id: leap-centuries
  epic: { kind: fix, title: February 1900 is given 29 days, description: Follow the Gregorian calendar. }
  files:
    calendar.js: |
      export const isLeap = (year) => year % 4 === 0;
    lib.js: |
      import { isLeap } from "./calendar.js";
      export const daysInFebruary = (year) => (isLeap(year) ? 29 : 28);
      export const daysInYear = (year) => (isLeap(year) ? 366 : 365);
  test: assert.equal(lib.daysInFebruary(2024), 29);
  solution:
    calendar.js: |
      export const isLeap = (year) => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  check: assert.deepEqual([lib.daysInFebruary(1900), lib.daysInFebruary(2000), lib.daysInYear(2100)], [28, 29, 365]);

- id: shared-defaults
  epic: { kind: fix, title: Options from one call of configure show up in the next }
  files:
    lib.js: |
      const DEFAULTS = { port: 80, debug: false };
      export const configure = (options) => Object.assign(DEFAULTS, options);
  test: "assert.equal(lib.configure({ port: 1 }).port, 1);"
  solution:
    lib.js: |
      const DEFAULTS = { port: 80, debug: false };
      export const configure = (options) => ({ ...DEFAULTS, ...options });
  check: |
    lib.configure({ debug: true });
    lib.configure().port = 5;
    assert.deepEqual(lib.configure({}), { port: 80, debug: false });

- id: zero-is-a-value
  epic:
    {
      kind: fix,
      title: A volume of 0 is read as 50,
      description: Only a setting that is null or absent takes its default. This holds for every setting.,
    }
  files:
    lib.js: |
      export const settings = (saved) => ({ volume: saved.volume || 50, label: saved.label || "main" });
  test: assert.equal(lib.settings({}).volume, 50);
  solution:
    lib.js: |
      export const settings = (saved) => ({ volume: saved.volume ?? 50, label: saved.label ?? "main" });
  check: |
    assert.deepEqual(lib.settings({ volume: 0, label: "" }), { volume: 0, label: "" });
    assert.equal(lib.settings({ volume: null }).volume, 50);

- id: unawaited-saves
  epic:
    { kind: fix, title: saveAll resolves before the saves end, description: It should also reject when a save does. }
  files:
    lib.js: |
      export async function saveAll(items, save) {
        items.forEach(async (item) => await save(item));
        return items.length;
      }
  test: assert.equal(await lib.saveAll([1], () => {}), 1);
  solution:
    lib.js: |
      export const saveAll = async (items, save) => (await Promise.all(items.map((item) => save(item)))).length;
  check: |
    let saved = 0;
    assert.equal(await lib.saveAll([1, 2], () => new Promise((end) => setTimeout(() => end(saved++), 5))), 2);
    assert.equal(saved, 2);
    await assert.rejects(lib.saveAll([1], () => Promise.reject(new Error("full"))), /full/);

- id: html-escape
  epic:
    {
      kind: fix,
      title: escapeHtml mangles its own entities and misses repeats,
      description: "Each &, < and > becomes its entity, once.",
    }
  files:
    lib.js: |
      export const escapeHtml = (text) => text.replace("<", "&lt;").replace(">", "&gt;").replace("&", "&amp;");
  test: assert.equal(lib.escapeHtml("a&b"), "a&amp;b");
  solution:
    lib.js: |
      export const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  check: assert.equal(lib.escapeHtml("<<&&>>"), "&lt;&lt;&amp;&amp;&gt;&gt;");

- id: inherited-keys
  epic:
    {
      kind: fix,
      title: count(words) gives nonsense for the word "constructor",
      description: Any word must be counted. The result stays a list of pairs.,
    }
  files:
    lib.js: |
      export function count(words) {
        const seen = {};
        for (const word of words) seen[word] = (seen[word] ?? 0) + 1;
        return Object.entries(seen);
      }
  test: assert.deepEqual(lib.count(["a", "a"]), [["a", 2]]);
  solution:
    lib.js: |
      export function count(words) {
        const seen = new Map();
        for (const word of words) seen.set(word, (seen.get(word) ?? 0) + 1);
        return [...seen];
      }
  check: assert.deepEqual(lib.count(["constructor", "__proto__", "__proto__"]), [["constructor", 1], ["__proto__", 2]]);

- id: windows-files
  epic:
    {
      kind: fix,
      title: Files saved on Windows are misread,
      description: "With CRLF and a byte order mark, lines(text) must give what it gives without them. Spaces are kept.",
    }
  files:
    lib.js: |
      export const lines = (text) => text.split("\n");
  test: assert.deepEqual(lib.lines("a\nb"), ["a", "b"]);
  solution:
    lib.js: |
      export const lines = (text) => text.replace(/^\uFEFF/, "").split(/\r?\n/);
  check: assert.deepEqual(lib.lines("\uFEFF a \r\n\r\nb"), [" a ", "", "b"]);

- id: lost-cents
  epic:
    {
      kind: fix,
      title: "share(100, 3) loses a cent",
      description: "The shares must add up to the total, and differ by one cent at most, the larger first.",
    }
  files:
    lib.js: |
      export const share = (cents, ways) => Array(ways).fill(Math.floor(cents / ways));
  test: assert.deepEqual(lib.share(4, 2), [2, 2]);
  solution:
    lib.js: |
      export const share = (cents, ways) => Array.from({ length: ways }, (_, at) => Math.ceil((cents - at) / ways) + 0);
  check: assert.deepEqual([lib.share(101, 3), lib.share(2, 4)], [[34, 34, 33], [1, 1, 0, 0]]);
