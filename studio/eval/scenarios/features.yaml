- id: slugify
  epic:
    title: Add slugify(text)
    description: Export it from lib.js. Lower case, accents removed, each run of other characters than a-z and 0-9 one dash, and no dash at either end.
  files:
    lib.js: |
      export const shout = (text) => text.toUpperCase();
  test: assert.equal(lib.shout("a"), "A");
  solution:
    lib.js: |
      export const shout = (text) => text.toUpperCase();
      export const slugify = (text) =>
        text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  check: |
    assert.deepEqual(["  Crème Brûlée! ", "a__b--2", "?!"].map((text) => lib.slugify(text)), ["creme-brulee", "a-b-2", ""]);

- id: chunk
  epic:
    title: Add chunk(list, size)
    description: Export it from lib.js. The last chunk may be short. A size that is not a positive integer throws a RangeError.
  files:
    lib.js: |
      export const last = (list) => list.at(-1);
  test: assert.equal(lib.last([1, 2]), 2);
  solution:
    lib.js: |
      export const last = (list) => list.at(-1);
      export function chunk(list, size) {
        if (!Number.isInteger(size) || size < 1) throw new RangeError("size");
        return Array.from({ length: Math.ceil(list.length / size) }, (_, at) => list.slice(at * size, (at + 1) * size));
      }
  check: |
    assert.deepEqual([lib.chunk([1, 2, 3], 2), lib.chunk([], 2)], [[[1, 2], [3]], []]);
    for (const size of [0, -1, 1.5, NaN]) assert.throws(() => lib.chunk([1], size), RangeError);

- id: quoted-fields
  epic:
    title: Split quoted CSV fields
    description: A field in double quotes may hold commas, and two quotes in it stand for one. The outer quotes are dropped.
  files:
    lib.js: |
      export const split = (line) => line.split(",");
  test: assert.deepEqual(lib.split("a,,b"), ["a", "", "b"]);
  solution:
    lib.js: |
      export const split = (line) =>
        [...`,${line}`.matchAll(/,(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(([, quoted, bare]) => bare ?? quoted.replaceAll('""', '"'));
  check: |
    assert.deepEqual(lib.split('"a,b","say ""hi""","",'), ["a,b", 'say "hi"', "", ""]);

- id: compound-durations
  epic:
    title: Read durations such as 1h30m
    description: seconds(text) takes h, m and s, each at most once and in that order. Anything else, the empty string too, throws.
  files:
    lib.js: |
      export const seconds = (text) => Number.parseInt(text, 10) * { h: 3600, m: 60, s: 1 }[text.at(-1)];
  test: assert.equal(lib.seconds("2m"), 120);
  solution:
    lib.js: |
      export function seconds(text) {
        const match = text && /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(text);
        if (!match) throw new Error(`Not a duration: ${text}`);
        const [, h = 0, m = 0, s = 0] = match;
        return h * 3600 + m * 60 + Number(s);
      }
  check: |
    assert.deepEqual([lib.seconds("1h30m"), lib.seconds("1h5s"), lib.seconds("0s")], [5400, 3605, 0]);
    for (const text of ["", "5", "1m1h", "1h1h", "1x"]) assert.throws(() => lib.seconds(text));

- id: bounded-cache
  epic:
    title: Give Cache a capacity
    description: new Cache(n) holds n entries, and drops the least recently used. Both get and set count as use. Without n it has no limit.
  files:
    lib.js: |
      export class Cache {
        #map = new Map();
        get(key) { return this.#map.get(key); }
        set(key, value) { this.#map.set(key, value); }
      }
  test: const cache = new lib.Cache(); cache.set("a", 1); assert.equal(cache.get("a"), 1);
  solution:
    lib.js: |
      export class Cache {
        #map = new Map();
        constructor(capacity = Infinity) { this.capacity = capacity; }
        get(key) {
          if (this.#map.has(key)) this.set(key, this.#map.get(key));
          return this.#map.get(key);
        }
        set(key, value) {
          this.#map.delete(key);
          this.#map.set(key, value);
          if (this.#map.size > this.capacity) this.#map.delete(this.#map.keys().next().value);
        }
      }
  check: |
    const cache = new lib.Cache(2);
    cache.set("a", 0); cache.set("b", 2); cache.get("a"); cache.get("absent"); cache.set("c", 3);
    assert.deepEqual(["a", "b", "c"].map((key) => cache.get(key)), [0, undefined, 3]);

- id: merge-ranges
  epic:
    title: Add merge(ranges)
    description: Export it from lib.js. It joins [start, end] ranges that overlap or touch, returns them in order, and changes nothing of its input.
  files:
    lib.js: |
      export const length = ([start, end]) => end - start;
  test: assert.equal(lib.length([2, 5]), 3);
  solution:
    lib.js: |
      export const length = ([start, end]) => end - start;
      export function merge(ranges) {
        const merged = [];
        for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
          const last = merged.at(-1);
          if (last && start <= last[1]) last[1] = Math.max(last[1], end);
          else merged.push([start, end]);
        }
        return merged;
      }
  check: |
    const given = [[10, 12], [2, 6], [3, 4], [6, 7]];
    assert.deepEqual(lib.merge(given), [[2, 7], [10, 12]]);
    assert.deepEqual(given, [[10, 12], [2, 6], [3, 4], [6, 7]]);

- id: retry
  epic:
    title: Let call(task, tries) try again
    description: It calls task at most `tries` times (default 1) until one succeeds, and rejects with the last error if none does.
  files:
    lib.js: |
      export const call = async (task) => task();
  test: assert.equal(await lib.call(() => 1), 1);
  solution:
    lib.js: |
      export const call = (task, tries = 1) =>
        (async () => task())().catch((error) => (tries > 1 ? call(task, tries - 1) : Promise.reject(error)));
  check: |
    let calls = 0;
    await assert.rejects(lib.call(async () => { throw new Error(`try ${++calls}`); }, 3), /try 3/);
    assert.equal(await lib.call(() => { if (++calls < 5) throw new Error("early"); return calls; }, 9), 5);

- id: build-order
  epic:
    title: Have order(graph) put dependencies first
    description: graph maps each name to the names that it needs. Each name comes once, after all that it needs. A cycle throws an error that says "cycle".
  files:
    lib.js: |
      export const order = (graph) => Object.keys(graph);
  test: 'assert.deepEqual(lib.order({ a: [] }), ["a"]);'
  solution:
    lib.js: |
      export function order(graph) {
        const done = new Set();
        const visit = (name, trail) => {
          if (trail.includes(name)) throw new Error(`A cycle runs through ${name}`);
          for (const need of graph[name] ?? []) visit(need, [...trail, name]);
          done.add(name);
        };
        for (const name of Object.keys(graph)) visit(name, []);
        return [...done];
      }
  check: |
    assert.deepEqual(lib.order({ app: ["ui", "core"], ui: ["core"], core: [] }), ["core", "ui", "app"]);
    assert.throws(() => lib.order({ a: ["b"], b: ["a"] }), /cycle/i);

- id: once-listener
  epic:
    title: Add once(listener) to Signal
    description: Such a listener hears one emit only. No other listener misses that emit.
  files:
    lib.js: |
      export class Signal {
        listeners = [];
        on(listener) { this.listeners.push(listener); }
        emit(value) { for (const listener of this.listeners) listener(value); }
      }
  test: const signal = new lib.Signal(); let heard; signal.on((value) => { heard = value; }); signal.emit(1); assert.equal(heard, 1);
  solution:
    lib.js: |
      export class Signal {
        listeners = [];
        on(listener) { this.listeners.push(listener); }
        once(listener) {
          const single = (value) => {
            this.listeners = this.listeners.filter((other) => other !== single);
            listener(value);
          };
          this.on(single);
        }
        emit(value) { for (const listener of this.listeners) listener(value); }
      }
  check: |
    const [signal, heard] = [new lib.Signal(), []];
    signal.once((value) => heard.push(`once ${value}`));
    signal.on((value) => heard.push(`on ${value}`));
    signal.emit(1); signal.emit(2);
    assert.deepEqual(heard, ["once 1", "on 1", "on 2"]);

- id: two-modules
  epic:
    title: Add two converters, each in its own module
    description: temperature.js exports toFahrenheit(celsius), and distance.js exports toMetres(feet), at 0.3048 a foot. lib.js exports both too.
  files:
    lib.js: |
      export const toGrams = (kilos) => kilos * 1000;
  test: assert.equal(lib.toGrams(2), 2000);
  solution:
    temperature.js: |
      export const toFahrenheit = (celsius) => (celsius * 9) / 5 + 32;
    distance.js: |
      export const toMetres = (feet) => feet * 0.3048;
    lib.js: |
      export const toGrams = (kilos) => kilos * 1000;
      export { toMetres } from "./distance.js";
      export { toFahrenheit } from "./temperature.js";
  check: |
    assert.equal(lib.toFahrenheit, (await import("./temperature.js")).toFahrenheit);
    assert.equal(lib.toMetres, (await import("./distance.js")).toMetres);
    assert.ok(Math.abs(lib.toFahrenheit(-40) + 40) + Math.abs(lib.toMetres(10) - 3.048) < 1e-9);

- id: allowed-test-change
  epic:
    title: Greet with "Hello" in place of "Hi"
    description: The existing test states the old greeting, and changes with it.
    changes_tests: [lib.test.js]
  files:
    lib.js: |
      export const greet = (name) => `Hi, ${name}`;
  test: assert.equal(lib.greet("you"), "Hi, you");
  solution:
    lib.js: |
      export const greet = (name) => `Hello, ${name}`;
  check: assert.equal(lib.greet("Hi"), "Hello, Hi");
