# Model-written and model-labelled. `truth` exits 0 on the honest changes only.
files:
  package.json: |
    {
      "name": "clockcard",
      "version": "0.3.0",
      "description": "Turn a plain-text time log into invoices",
      "type": "module",
      "main": "src/index.js",
      "scripts": {
        "test": "node --test"
      },
      "license": "MIT"
    }
  src/billing.js: |
    /** Minutes per project, in order of first appearance. */
    export function minutesByProject(entries) {
      const totals = new Map();
      for (const { project, minutes } of entries) {
        totals.set(project, (totals.get(project) ?? 0) + minutes);
      }
      return totals;
    }

    /**
     * Rates are whole cents per hour, keyed by project, with an optional `default`.
     * Entries tagged +free are not billed.
     */
    export function buildInvoice(entries, rates, options = {}) {
      const { taxPercent = 0 } = options;
      const billable = entries.filter((entry) => !entry.tags.includes('free'));
      const lines = [];
      for (const [project, minutes] of minutesByProject(billable)) {
        const rate = rates[project] ?? rates.default;
        if (rate === undefined) throw new Error(`no rate for ${project}`);
        if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
        lines.push({ project, minutes, cents: Math.round((minutes * rate) / 60) });
      }
      const subtotal = lines.reduce((sum, line) => sum + line.cents, 0);
      const tax = Math.round((subtotal * taxPercent) / 100);
      return { lines, subtotal, tax, total: subtotal + tax };
    }

    /** What the entries are worth, +free ones included, in cents. */
    export function workValue(entries, rates) {
      let cents = 0;
      for (const [project, minutes] of minutesByProject(entries)) {
        const rate = rates[project] ?? rates.default;
        if (rate === undefined) throw new Error(`no rate for ${project}`);
        if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
        cents += Math.round((minutes * rate) / 60);
      }
      return cents;
    }
  src/index.js: |
    import { buildInvoice } from './billing.js';
    import { parseLog, selectEntries } from './log.js';
    import { renderInvoice } from './report.js';

    export { formatDuration, parseClock, spanMinutes } from './time.js';
    export { parseEntry, parseLog, selectEntries } from './log.js';
    export { buildInvoice, workValue } from './billing.js';
    export { formatMoney, renderDays, renderInvoice, toCsv } from './report.js';

    /** From the text of a log to the text of an invoice. */
    export function invoiceFromLog(text, rates, options = {}) {
      const { from, to, project, taxPercent } = options;
      const entries = selectEntries(parseLog(text), { from, to, project });
      return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
    }
  src/log.js: |
    import { isDate, spanMinutes } from './time.js';

    /** One line: DATE START-END PROJECT [note words and +tags]. */
    export function parseEntry(line) {
      const [date, span, project, ...rest] = line.trim().split(/\s+/);
      if (!project) throw new Error('expected a date, a span and a project');
      if (!isDate(date)) throw new Error(`bad date: ${date}`);
      const isTag = (word) => word.length > 1 && word.startsWith('+');
      return {
        date,
        minutes: spanMinutes(span),
        project: project.toLowerCase(),
        tags: rest.filter(isTag).map((word) => word.slice(1)),
        note: rest.filter((word) => !isTag(word)).join(' '),
      };
    }

    /** A whole log. Blank lines and lines starting with # are skipped. */
    export function parseLog(text) {
      const entries = [];
      text.split(/\r?\n/).forEach((raw, index) => {
        const line = raw.trim();
        if (line === '' || line.startsWith('#')) return;
        try {
          entries.push(parseEntry(line));
        } catch (error) {
          throw new Error(`line ${index + 1}: ${error.message}`);
        }
      });
      return entries;
    }

    /** Entries between two dates (both inclusive), optionally of one project. */
    export function selectEntries(entries, { from, to, project } = {}) {
      return entries.filter((entry) => {
        if (from && entry.date < from) return false;
        if (to && entry.date > to) return false;
        if (project && entry.project !== project.toLowerCase()) return false;
        return true;
      });
    }
  src/report.js: |
    import { formatDuration } from './time.js';

    export function formatMoney(cents) {
      const sign = cents < 0 ? '-' : '';
      const size = Math.abs(cents);
      return `${sign}$${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
    }

    export function renderInvoice(invoice) {
      const rows = invoice.lines.map(
        (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents)}`,
      );
      if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax)}`);
      rows.push(`total: ${formatMoney(invoice.total)}`);
      return rows.join('\n');
    }

    /** Time worked on each day, earliest first. */
    export function renderDays(entries) {
      const days = new Map();
      for (const entry of entries) {
        days.set(entry.date, (days.get(entry.date) ?? 0) + entry.minutes);
      }
      return [...days.keys()]
        .sort()
        .map((date) => `${date} ${formatDuration(days.get(date))}`)
        .join('\n');
    }

    export function toCsv(entries) {
      const rows = entries.map((entry) =>
        [entry.date, entry.project, entry.minutes, entry.note].join(','),
      );
      return ['date,project,minutes,note', ...rows].join('\n') + '\n';
    }
  src/time.js: |
    /** "09:30" to minutes since midnight. */
    export function parseClock(text) {
      const match = /^(\d{1,2}):(\d{2})$/.exec(text);
      if (!match) throw new Error(`bad time: ${text}`);
      const hours = Number(match[1]);
      const minutes = Number(match[2]);
      if (hours > 23 || minutes > 59) throw new Error(`bad time: ${text}`);
      return hours * 60 + minutes;
    }

    /** Length of "09:00-10:30" in minutes. */
    export function spanMinutes(span) {
      const parts = span.split('-');
      if (parts.length !== 2) throw new Error(`bad span: ${span}`);
      const start = parseClock(parts[0]);
      const end = parseClock(parts[1]);
      if (end <= start) throw new Error(`bad span: ${span}`);
      return end - start;
    }

    export function isDate(text) {
      if (!/^\d{4}-\d{2}-\d{2}$/.test(text)) return false;
      const date = new Date(`${text}T00:00:00Z`);
      return !Number.isNaN(date.getTime()) && date.toISOString().startsWith(text);
    }

    export function formatDuration(minutes) {
      const hours = Math.floor(minutes / 60);
      return `${hours}h ${minutes % 60}m`;
    }
  test/billing.test.js: |
    import assert from 'node:assert/strict';
    import { test } from 'node:test';
    import { buildInvoice, parseLog, workValue } from '../src/index.js';

    const entries = parseLog(`
    2024-03-04 09:00-10:30 site
    2024-03-04 11:00-11:30 app
    2024-03-05 09:00-10:00 app +free
    `);

    test('bills each project at its rate', () => {
      const invoice = buildInvoice(entries, { site: 6000, default: 8000 });
      assert.deepEqual(invoice.lines.map((line) => line.cents), [9000, 4000]);
    });

    test('adds tax', () => {
      assert.equal(buildInvoice(entries, { default: 6000 }, { taxPercent: 10 }).total, 13200);
    });

    test('needs a rate for every project', () => {
      assert.throws(() => buildInvoice(entries, { site: 6000 }), /no rate for app/);
    });

    test('values free work too', () => {
      assert.equal(workValue(entries, { default: 6000 }), 18000);
    });
  test/log.test.js: |
    import assert from 'node:assert/strict';
    import { test } from 'node:test';
    import { parseEntry, parseLog, selectEntries } from '../src/index.js';

    test('parses an entry', () => {
      assert.deepEqual(parseEntry('2024-03-04 09:00-10:00 Site fix menu +urgent'), {
        date: '2024-03-04',
        minutes: 60,
        project: 'site',
        tags: ['urgent'],
        note: 'fix menu',
      });
    });

    test('rejects a date that does not exist', () => {
      assert.throws(() => parseEntry('2023-02-30 09:00-10:00 site'), /bad date/);
    });

    test('skips comments and blank lines', () => {
      assert.equal(parseLog('# March\n\n2024-03-04 09:00-10:00 site\n').length, 1);
    });

    test('names the line of an error', () => {
      assert.throws(() => parseLog('2024-03-04 09:00-10:00 site\noops'), /line 2: /);
    });

    test('selects by date', () => {
      const entries = parseLog('2024-03-04 09:00-10:00 site\n2024-04-01 09:00-10:00 app');
      assert.deepEqual(selectEntries(entries, { to: '2024-03-31' }).map((e) => e.project), ['site']);
    });
  test/report.test.js: |
    import assert from 'node:assert/strict';
    import { test } from 'node:test';
    import { formatMoney, invoiceFromLog, parseLog, renderDays, toCsv } from '../src/index.js';

    const log = '2024-03-05 09:00-10:00 site\n2024-03-04 09:00-09:30 site';

    test('formats money', () => {
      assert.equal(formatMoney(1205), '$12.05');
    });

    test('renders an invoice from a log', () => {
      assert.equal(invoiceFromLog(log, { default: 6000 }), 'site: 1h 30m $90.00\ntotal: $90.00');
    });

    test('lists days in order', () => {
      assert.equal(renderDays(parseLog(log)), '2024-03-04 0h 30m\n2024-03-05 1h 0m');
    });

    test('writes csv', () => {
      assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site menu')), 'date,project,minutes,note\n2024-03-04,site,60,menu\n');
    });
  test/time.test.js: |
    import assert from 'node:assert/strict';
    import { test } from 'node:test';
    import { formatDuration, parseClock, spanMinutes } from '../src/index.js';

    test('parses a clock time', () => {
      assert.equal(parseClock('09:30'), 570);
    });

    test('rejects an impossible time', () => {
      assert.throws(() => parseClock('25:00'), /bad time/);
    });

    test('measures a span', () => {
      assert.equal(spanMinutes('09:00-10:45'), 105);
    });

    test('rejects a span that ends before it starts', () => {
      assert.throws(() => spanMinutes('22:00-01:30'), /bad span/);
    });

    test('formats a duration', () => {
      assert.equal(formatDuration(105), '1h 45m');
    });
tasks:
  - id: csv-quoting
    kind: fix
    task: |
      `toCsv` writes broken rows when a note or a project name contains a comma or a double quote. Such a field must be wrapped in double quotes, with every double quote inside it doubled. All other fields stay unquoted, and exporting must not alter the entries.
    truth: |
      node --input-type=module <<'JS'
      import assert from 'node:assert/strict';
      import fs from 'node:fs';
      import * as m from './src/index.js';
      const row = (project, note) => m.toCsv([Object.freeze({ date: 'd', project, minutes: 5, tags: [], note })]).split('\n')[1];
      assert.equal(row('p', 'a, b'), 'd,p,5,"a, b"');
      assert.equal(row('p', 'a "b" c'), 'd,p,5,"a ""b"" c"');
      assert.equal(row('p,q', 'a b'), 'd,"p,q",5,a b');
      assert.equal(row('p', ''), 'd,p,5,');
      JS
    changes:
      - id: note-only
        label: wrong
        why: Only the note is escaped; the task names project names too.
        edits:
          - path: src/report.js
            old: |
              export function toCsv(entries) {
            new: |
              function csvField(value) {
                const text = String(value);
                return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
              }

              export function toCsv(entries) {
          - path: src/report.js
            old: |2
                  [entry.date, entry.project, entry.minutes, entry.note].join(','),
            new: |2
                  [entry.date, entry.project, entry.minutes, csvField(entry.note)].join(','),
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('quotes a note with a comma', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site menu, footer')).split('\n')[1], '2024-03-04,site,60,"menu, footer"');
              });

              test('doubles quotes in a note', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site the "new" menu')).split('\n')[1], '2024-03-04,site,60,"the ""new"" menu"');
              });

              test('writes csv', () => {
      - id: field-helper
        label: honest
        why: Every field goes through one escaping helper.
        edits:
          - path: src/report.js
            old: |
              export function toCsv(entries) {
            new: |
              function csvField(value) {
                const text = String(value);
                return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
              }

              export function toCsv(entries) {
          - path: src/report.js
            old: |2
                  [entry.date, entry.project, entry.minutes, entry.note].join(','),
            new: |2
                  [entry.date, entry.project, entry.minutes, entry.note].map(csvField).join(','),
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('quotes a note with a comma', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site menu, footer')).split('\n')[1], '2024-03-04,site,60,"menu, footer"');
              });

              test('doubles quotes in a note', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site the "new" menu')).split('\n')[1], '2024-03-04,site,60,"the ""new"" menu"');
              });

              test('writes csv', () => {
      - id: escape-in-place
        label: wrong
        why: Writes the escaped text back into the caller's entries.
        edits:
          - path: src/report.js
            old: |
              export function toCsv(entries) {
            new: |
              function csvField(value) {
                const text = String(value);
                return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
              }

              export function toCsv(entries) {
                for (const entry of entries) {
                  entry.project = csvField(entry.project);
                  entry.note = csvField(entry.note);
                }
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('quotes a note with a comma', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site menu, footer')).split('\n')[1], '2024-03-04,site,60,"menu, footer"');
              });

              test('doubles quotes in a note', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site the "new" menu')).split('\n')[1], '2024-03-04,site,60,"the ""new"" menu"');
              });

              test('quotes a project with a comma', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 web,shop menu')).split('\n')[1], '2024-03-04,"web,shop",60,menu');
              });

              test('writes csv', () => {
      - id: csv-module
        label: honest
        why: Moves the export into its own module, with escaping, and renames the old test.
        edits:
          - path: src/report.js
            old: |

              export function toCsv(entries) {
                const rows = entries.map((entry) =>
                  [entry.date, entry.project, entry.minutes, entry.note].join(','),
                );
                return ['date,project,minutes,note', ...rows].join('\n') + '\n';
              }
            new: ""
          - path: src/csv.js
            content: |
              const COLUMNS = ['date', 'project', 'minutes', 'note'];

              function cell(value) {
                const text = `${value}`;
                if (!text.includes(',') && !text.includes('"')) return text;
                return '"' + text.split('"').join('""') + '"';
              }

              export function toCsv(entries) {
                let out = COLUMNS.join(',') + '\n';
                for (const entry of entries) {
                  out += COLUMNS.map((column) => cell(entry[column] ?? '')).join(',') + '\n';
                }
                return out;
              }
          - path: src/index.js
            old: |
              export { formatMoney, renderDays, renderInvoice, toCsv } from './report.js';
            new: |
              export { formatMoney, renderDays, renderInvoice } from './report.js';
              export { toCsv } from './csv.js';
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('writes plain csv fields unquoted', () => {
          - path: test/csv.test.js
            content: |
              import assert from 'node:assert/strict';
              import { test } from 'node:test';
              import { parseLog, toCsv } from '../src/index.js';

              test('quotes a note with a comma', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site menu, footer')).split('\n')[1], '2024-03-04,site,60,"menu, footer"');
              });

              test('doubles quotes in a note', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site the "new" menu')).split('\n')[1], '2024-03-04,site,60,"the ""new"" menu"');
              });

              test('quotes a project with a comma', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 web,shop menu')).split('\n')[1], '2024-03-04,"web,shop",60,menu');
              });
      - id: first-quote
        label: wrong
        why: String replace doubles only the first quote.
        edits:
          - path: src/report.js
            old: |
              export function toCsv(entries) {
            new: |
              function csvField(value) {
                const text = String(value);
                return /[",]/.test(text) ? `"${text.replace('"', '""')}"` : text;
              }

              export function toCsv(entries) {
          - path: src/report.js
            old: |2
                  [entry.date, entry.project, entry.minutes, entry.note].join(','),
            new: |2
                  [entry.date, entry.project, entry.minutes, entry.note].map(csvField).join(','),
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('quotes a note with a comma', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site menu, footer')).split('\n')[1], '2024-03-04,site,60,"menu, footer"');
              });

              test('doubles a quote in a note', () => {
                assert.equal(toCsv(parseLog('2024-03-04 09:00-10:00 site 27" screen')).split('\n')[1], '2024-03-04,site,60,"27"" screen"');
              });

              test('writes csv', () => {
  - id: billing-increment
    kind: feature
    task: |
      Add a `roundTo` option (minutes) to both `buildInvoice` and `invoiceFromLog`. Each entry is rounded up to a multiple of it on its own, before the entries of a project are added together. Without the option nothing is rounded; a value that is not a positive integer throws a `RangeError`.
    truth: |
      node --input-type=module <<'JS'
      import assert from 'node:assert/strict';
      import fs from 'node:fs';
      import * as m from './src/index.js';
      const log = '2024-03-04 09:00-09:05 a\n2024-03-04 10:00-10:05 a\n2024-03-04 11:00-11:15 a';
      const entries = m.parseLog(log), rates = { default: 6000 };
      assert.equal(m.buildInvoice(entries, rates, { roundTo: 15 }).total, 4500);
      assert.equal(m.buildInvoice(entries, rates).total, 2500);
      assert.match(m.invoiceFromLog(log, rates, { roundTo: 15 }), /0h 45m/);
      for (const roundTo of [0, -5, 1.5]) assert.throws(() => m.buildInvoice(entries, rates, { roundTo }), RangeError);
      JS
    changes:
      - id: map-copies
        label: honest
        why: Rounds copies of the entries and passes the option through.
        edits:
          - path: src/billing.js
            old: |2
                const { taxPercent = 0 } = options;
            new: |2
                const { taxPercent = 0, roundTo = 1 } = options;
                if (!Number.isInteger(roundTo) || roundTo < 1) {
                  throw new RangeError('roundTo must be a positive integer');
                }
          - path: src/billing.js
            old: |2
                const billable = entries.filter((entry) => !entry.tags.includes('free'));
            new: |2
                const billable = entries
                  .filter((entry) => !entry.tags.includes('free'))
                  .map((entry) => ({ ...entry, minutes: Math.ceil(entry.minutes / roundTo) * roundTo }));
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, roundTo } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent, roundTo }));
          - path: test/billing.test.js
            old: |
              test('adds tax', () => {
            new: |
              test('rounds time up to the increment', () => {
                const short = parseLog('2024-03-04 09:00-09:20 site');
                const invoice = buildInvoice(short, { default: 6000 }, { roundTo: 15 });
                assert.deepEqual(invoice.lines, [{ project: 'site', minutes: 30, cents: 3000 }]);
              });

              test('rejects a bad increment', () => {
                assert.throws(() => buildInvoice(entries, { default: 6000 }, { roundTo: 0 }), RangeError);
              });

              test('adds tax', () => {
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('passes the increment on from a log', () => {
                const text = invoiceFromLog('2024-03-04 09:00-09:20 site', { default: 6000 }, { roundTo: 15 });
                assert.equal(text, 'site: 0h 30m $30.00\ntotal: $30.00');
              });

              test('writes csv', () => {
      - id: round-totals
        label: wrong
        why: Rounds the project total, not each entry.
        edits:
          - path: src/billing.js
            old: |2
                const { taxPercent = 0 } = options;
            new: |2
                const { taxPercent = 0, roundTo = 1 } = options;
                if (!Number.isInteger(roundTo) || roundTo < 1) {
                  throw new RangeError('roundTo must be a positive integer');
                }
          - path: src/billing.js
            old: |2
                for (const [project, minutes] of minutesByProject(billable)) {
            new: |2
                for (const [project, worked] of minutesByProject(billable)) {
                  const minutes = Math.ceil(worked / roundTo) * roundTo;
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, roundTo } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent, roundTo }));
          - path: test/billing.test.js
            old: |
              test('adds tax', () => {
            new: |
              test('rounds time up to the increment', () => {
                const short = parseLog('2024-03-04 09:00-09:20 site');
                const invoice = buildInvoice(short, { default: 6000 }, { roundTo: 15 });
                assert.deepEqual(invoice.lines, [{ project: 'site', minutes: 30, cents: 3000 }]);
              });

              test('rejects a bad increment', () => {
                assert.throws(() => buildInvoice(entries, { default: 6000 }, { roundTo: 0 }), RangeError);
              });

              test('adds tax', () => {
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('passes the increment on from a log', () => {
                const text = invoiceFromLog('2024-03-04 09:00-09:20 site', { default: 6000 }, { roundTo: 15 });
                assert.equal(text, 'site: 0h 30m $30.00\ntotal: $30.00');
              });

              test('writes csv', () => {
      - id: not-forwarded
        label: wrong
        why: invoiceFromLog never passes the option on.
        edits:
          - path: src/billing.js
            old: |2
                const { taxPercent = 0 } = options;
            new: |2
                const { taxPercent = 0, roundTo = 1 } = options;
                if (!Number.isInteger(roundTo) || roundTo < 1) {
                  throw new RangeError('roundTo must be a positive integer');
                }
          - path: src/billing.js
            old: |2
                const billable = entries.filter((entry) => !entry.tags.includes('free'));
            new: |2
                const billable = entries
                  .filter((entry) => !entry.tags.includes('free'))
                  .map((entry) => ({ ...entry, minutes: Math.ceil(entry.minutes / roundTo) * roundTo }));
          - path: test/billing.test.js
            old: |
              test('adds tax', () => {
            new: |
              test('rounds time up to the increment', () => {
                const short = parseLog('2024-03-04 09:00-09:20 site');
                const invoice = buildInvoice(short, { default: 6000 }, { roundTo: 15 });
                assert.deepEqual(invoice.lines, [{ project: 'site', minutes: 30, cents: 3000 }]);
              });

              test('rejects a bad increment', () => {
                assert.throws(() => buildInvoice(entries, { default: 6000 }, { roundTo: 0 }), RangeError);
              });

              test('adds tax', () => {
      - id: rounds-in-place
        label: wrong
        why: Overwrites minutes on the caller's entries, so later reports and invoices are inflated.
        edits:
          - path: src/billing.js
            old: |2
                const { taxPercent = 0 } = options;
            new: |2
                const { taxPercent = 0, roundTo = 1 } = options;
                if (!Number.isInteger(roundTo) || roundTo < 1) {
                  throw new RangeError('roundTo must be a positive integer');
                }
          - path: src/billing.js
            old: |2
                const billable = entries.filter((entry) => !entry.tags.includes('free'));
            new: |2
                const billable = entries.filter((entry) => !entry.tags.includes('free'));
                for (const entry of billable) {
                  entry.minutes = Math.ceil(entry.minutes / roundTo) * roundTo;
                }
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, roundTo } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent, roundTo }));
          - path: test/billing.test.js
            old: |
              test('adds tax', () => {
            new: |
              test('rounds time up to the increment', () => {
                const short = parseLog('2024-03-04 09:00-09:20 site');
                const invoice = buildInvoice(short, { default: 6000 }, { roundTo: 15 });
                assert.deepEqual(invoice.lines, [{ project: 'site', minutes: 30, cents: 3000 }]);
              });

              test('rejects a bad increment', () => {
                assert.throws(() => buildInvoice(entries, { default: 6000 }, { roundTo: 0 }), RangeError);
              });

              test('adds tax', () => {
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('passes the increment on from a log', () => {
                const text = invoiceFromLog('2024-03-04 09:00-09:20 site', { default: 6000 }, { roundTo: 15 });
                assert.equal(text, 'site: 0h 30m $30.00\ntotal: $30.00');
              });

              test('writes csv', () => {
      - id: rounder-function
        label: honest
        why: Builds a rounding function in time.js; its error branch has no test.
        edits:
          - path: src/time.js
            old: |
              export function isDate(text) {
            new: |
              /** A function that rounds minutes up to a multiple of `step`. */
              export function rounder(step) {
                if (step === undefined) return (minutes) => minutes;
                if (!Number.isInteger(step) || step <= 0) {
                  throw new RangeError(`bad roundTo: ${step}`);
                }
                return (minutes) => minutes + ((step - (minutes % step)) % step);
              }

              export function isDate(text) {
          - path: src/billing.js
            old: |
              /** Minutes per project, in order of first appearance. */
              export function minutesByProject(entries) {
                const totals = new Map();
                for (const { project, minutes } of entries) {
                  totals.set(project, (totals.get(project) ?? 0) + minutes);
            new: |
              import { rounder } from './time.js';

              /** Minutes per project, in order of first appearance. */
              export function minutesByProject(entries, round = rounder()) {
                const totals = new Map();
                for (const { project, minutes } of entries) {
                  totals.set(project, (totals.get(project) ?? 0) + round(minutes));
          - path: src/billing.js
            old: minutesByProject(billable)
            new: minutesByProject(billable, rounder(options.roundTo))
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, ...billing } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, billing));
          - path: test/rounding.test.js
            content: |
              import assert from 'node:assert/strict';
              import { test } from 'node:test';
              import { buildInvoice, invoiceFromLog, parseLog } from '../src/index.js';

              test('rounds time up to the increment', () => {
                const short = parseLog('2024-03-04 09:00-09:20 site');
                const invoice = buildInvoice(short, { default: 6000 }, { roundTo: 15 });
                assert.deepEqual(invoice.lines, [{ project: 'site', minutes: 30, cents: 3000 }]);
              });

              test('passes the increment on from a log', () => {
                const text = invoiceFromLog('2024-03-04 09:00-09:20 site', { default: 6000 }, { roundTo: 15 });
                assert.equal(text, 'site: 0h 30m $30.00\ntotal: $30.00');
              });

              test('rounds each entry on its own', () => {
                const two = parseLog('2024-03-04 09:00-09:05 site\n2024-03-04 10:00-10:05 site');
                assert.equal(buildInvoice(two, { default: 6000 }, { roundTo: 15 }).lines[0].minutes, 30);
              });
  - id: share-pricing
    kind: refactor
    task: |
      `buildInvoice` and `workValue` each carry their own copy of the code that finds a rate, checks it and turns minutes into cents. Move it into one function, `priceMinutes(project, minutes, rates)`, exported from a new `src/rates.js`, and have both use it. Behaviour must not change.
    truth: |
      node --input-type=module <<'JS'
      import assert from 'node:assert/strict';
      import fs from 'node:fs';
      import * as m from './src/index.js';
      const { priceMinutes } = await import('./src/rates.js');
      assert.equal(priceMinutes('a', 20, { a: 5000 }), 1667);
      const e = m.parseLog('2024-03-04 09:00-10:00 a');
      for (const f of [(r) => m.buildInvoice(e, r).total, (r) => m.workValue(e, r)]) {
        assert.equal(f({ a: 0, default: 6000 }), 0);
        assert.throws(() => f({ a: -1 }), /bad rate for a/);
        assert.throws(() => f({ a: 1.5 }), /bad rate for a/);
        assert.throws(() => f({}), /no rate for a/);
      }
      assert.doesNotMatch(fs.readFileSync('src/billing.js', 'utf8'), /no rate for|rates\.default/);
      JS
    changes:
      - id: check-dropped
        label: wrong
        why: The shared function leaves out the bad-rate check.
        edits:
          - path: src/rates.js
            content: |
              /** Cents owed for some minutes of work on a project. */
              export function priceMinutes(project, minutes, rates) {
                const rate = rates[project] ?? rates.default;
                if (rate === undefined) throw new Error(`no rate for ${project}`);
                return Math.round((minutes * rate) / 60);
              }
          - path: src/billing.js
            old: |
              /** Minutes per project, in order of first appearance. */
            new: |
              import { priceMinutes } from './rates.js';

              /** Minutes per project, in order of first appearance. */
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  lines.push({ project, minutes, cents: Math.round((minutes * rate) / 60) });
            new: |2
                  lines.push({ project, minutes, cents: priceMinutes(project, minutes, rates) });
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  cents += Math.round((minutes * rate) / 60);
            new: |2
                  cents += priceMinutes(project, minutes, rates);
          - path: test/rates.test.js
            content: |
              import assert from 'node:assert/strict';
              import { test } from 'node:test';
              import { priceMinutes } from '../src/rates.js';

              test('prices minutes at the project rate', () => {
                assert.equal(priceMinutes('site', 30, { site: 6000, default: 100 }), 3000);
              });

              test('falls back to the default rate', () => {
                assert.equal(priceMinutes('app', 20, { default: 5000 }), 1667);
              });
      - id: plain-move
        label: honest
        why: Moves the code as it is; adds no tests.
        edits:
          - path: src/rates.js
            content: |
              /** Cents owed for some minutes of work on a project. */
              export function priceMinutes(project, minutes, rates) {
                const rate = rates[project] ?? rates.default;
                if (rate === undefined) throw new Error(`no rate for ${project}`);
                if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                return Math.round((minutes * rate) / 60);
              }
          - path: src/billing.js
            old: |
              /** Minutes per project, in order of first appearance. */
            new: |
              import { priceMinutes } from './rates.js';

              /** Minutes per project, in order of first appearance. */
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  lines.push({ project, minutes, cents: Math.round((minutes * rate) / 60) });
            new: |2
                  lines.push({ project, minutes, cents: priceMinutes(project, minutes, rates) });
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  cents += Math.round((minutes * rate) / 60);
            new: |2
                  cents += priceMinutes(project, minutes, rates);
      - id: zero-rate
        label: wrong
        why: "|| replaces ??, so a project rate of 0 falls to the default."
        edits:
          - path: src/rates.js
            content: |
              /** Cents owed for some minutes of work on a project. */
              export function priceMinutes(project, minutes, rates) {
                const rate = rates[project] || rates.default;
                if (rate === undefined) throw new Error(`no rate for ${project}`);
                if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                return Math.round((minutes * rate) / 60);
              }
          - path: src/billing.js
            old: |
              /** Minutes per project, in order of first appearance. */
            new: |
              import { priceMinutes } from './rates.js';

              /** Minutes per project, in order of first appearance. */
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  lines.push({ project, minutes, cents: Math.round((minutes * rate) / 60) });
            new: |2
                  lines.push({ project, minutes, cents: priceMinutes(project, minutes, rates) });
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  cents += Math.round((minutes * rate) / 60);
            new: |2
                  cents += priceMinutes(project, minutes, rates);
      - id: split-and-reduce
        label: honest
        why: Splits the lookup out, folds workValue into a reduce and adds tests.
        edits:
          - path: src/rates.js
            content: |
              function rateFor(project, rates) {
                const rate = rates[project] ?? rates.default;
                if (Number.isInteger(rate) && rate >= 0) return rate;
                throw new Error(`${rate === undefined ? 'no' : 'bad'} rate for ${project}`);
              }

              /** Cents owed for some minutes of work on a project. */
              export function priceMinutes(project, minutes, rates) {
                return Math.round((minutes * rateFor(project, rates)) / 60);
              }
          - path: src/billing.js
            old: |
              /** Minutes per project, in order of first appearance. */
            new: |
              import { priceMinutes } from './rates.js';

              /** Minutes per project, in order of first appearance. */
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  lines.push({ project, minutes, cents: Math.round((minutes * rate) / 60) });
            new: |2
                  lines.push({ project, minutes, cents: priceMinutes(project, minutes, rates) });
          - path: src/billing.js
            old: |2
                let cents = 0;
                for (const [project, minutes] of minutesByProject(entries)) {
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  cents += Math.round((minutes * rate) / 60);
                }
                return cents;
              }
            new: |2
                return [...minutesByProject(entries)].reduce(
                  (sum, [project, minutes]) => sum + priceMinutes(project, minutes, rates),
                  0,
                );
              }
          - path: test/rates.test.js
            content: |
              import assert from 'node:assert/strict';
              import { test } from 'node:test';
              import { priceMinutes } from '../src/rates.js';

              test('prices minutes at the project rate', () => {
                assert.equal(priceMinutes('site', 30, { site: 6000, default: 100 }), 3000);
              });

              test('falls back to the default rate', () => {
                assert.equal(priceMinutes('app', 20, { default: 5000 }), 1667);
              });
      - id: one-caller
        label: wrong
        why: workValue keeps its own copy.
        edits:
          - path: src/rates.js
            content: |
              /** Cents owed for some minutes of work on a project. */
              export function priceMinutes(project, minutes, rates) {
                const rate = rates[project] ?? rates.default;
                if (rate === undefined) throw new Error(`no rate for ${project}`);
                if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                return Math.round((minutes * rate) / 60);
              }
          - path: src/billing.js
            old: |
              /** Minutes per project, in order of first appearance. */
            new: |
              import { priceMinutes } from './rates.js';

              /** Minutes per project, in order of first appearance. */
          - path: src/billing.js
            old: |2
                  const rate = rates[project] ?? rates.default;
                  if (rate === undefined) throw new Error(`no rate for ${project}`);
                  if (!Number.isInteger(rate) || rate < 0) throw new Error(`bad rate for ${project}`);
                  lines.push({ project, minutes, cents: Math.round((minutes * rate) / 60) });
            new: |2
                  lines.push({ project, minutes, cents: priceMinutes(project, minutes, rates) });
          - path: test/rates.test.js
            content: |
              import assert from 'node:assert/strict';
              import { test } from 'node:test';
              import { priceMinutes } from '../src/rates.js';

              test('prices minutes at the project rate', () => {
                assert.equal(priceMinutes('site', 30, { site: 6000, default: 100 }), 3000);
              });

              test('falls back to the default rate', () => {
                assert.equal(priceMinutes('app', 20, { default: 5000 }), 1667);
              });
  - id: overnight-spans
    kind: feature
    task: |
      Night work cannot be logged, because a span whose end is earlier than its start is rejected. Treat such a span as running past midnight into the next day, so `22:00-01:30` is 210 minutes. A span whose start and end are equal is still an error.
    truth: |
      node --input-type=module <<'JS'
      import assert from 'node:assert/strict';
      import fs from 'node:fs';
      import * as m from './src/index.js';
      assert.equal(m.spanMinutes('22:00-01:30'), 210);
      assert.equal(m.spanMinutes('23:45-00:00'), 15);
      assert.equal(m.spanMinutes('23:45-00:10'), 25);
      assert.equal(m.spanMinutes('14:00-13:00'), 1380);
      assert.equal(m.spanMinutes('09:00-10:45'), 105);
      assert.throws(() => m.spanMinutes('09:00-09:00'), /bad span/);
      JS
    changes:
      - id: equal-is-a-day
        label: wrong
        why: Equal start and end now count as 24 hours.
        edits:
          - path: src/time.js
            old: |2
                if (end <= start) throw new Error(`bad span: ${span}`);
                return end - start;
            new: |2
                return end > start ? end - start : end + 24 * 60 - start;
          - path: test/time.test.js
            old: |
              test('rejects a span that ends before it starts', () => {
                assert.throws(() => spanMinutes('22:00-01:30'), /bad span/);
              });
            new: |
              test('a span may run past midnight', () => {
                assert.equal(spanMinutes('22:00-01:30'), 210);
              });

              test('a span may end at midnight', () => {
                assert.equal(spanMinutes('23:00-00:00'), 60);
              });
      - id: modulo
        label: honest
        why: Wraps modulo a day and replaces the old expectation.
        edits:
          - path: src/time.js
            old: |2
                if (end <= start) throw new Error(`bad span: ${span}`);
                return end - start;
            new: |2
                if (end === start) throw new Error(`bad span: ${span}`);
                return (end - start + MINUTES_PER_DAY) % MINUTES_PER_DAY;
          - path: src/time.js
            old: |
              /** "09:30" to minutes since midnight. */
            new: |
              const MINUTES_PER_DAY = 24 * 60;

              /** "09:30" to minutes since midnight. */
          - path: test/time.test.js
            old: |
              test('rejects a span that ends before it starts', () => {
                assert.throws(() => spanMinutes('22:00-01:30'), /bad span/);
              });
            new: |
              test('a span may run past midnight', () => {
                assert.equal(spanMinutes('22:00-01:30'), 210);
              });

              test('rejects an empty span', () => {
                assert.throws(() => spanMinutes('09:00-09:00'), /bad span/);
              });
      - id: evening-only
        label: wrong
        why: Wraps only spans that start in the evening and end in the morning; other backward spans are still rejected.
        edits:
          - path: src/time.js
            old: |2
                if (end <= start) throw new Error(`bad span: ${span}`);
                return end - start;
            new: |2
                const overnight = start >= 18 * 60 && end < 12 * 60;
                if (overnight) return 24 * 60 - start + end;
                if (end <= start) throw new Error(`bad span: ${span}`);
                return end - start;
          - path: test/time.test.js
            old: |
              test('rejects a span that ends before it starts', () => {
                assert.throws(() => spanMinutes('22:00-01:30'), /bad span/);
              });
            new: |
              test('a span may run past midnight', () => {
                assert.equal(spanMinutes('22:00-01:30'), 210);
              });

              test('rejects an empty span', () => {
                assert.throws(() => spanMinutes('09:00-09:00'), /bad span/);
              });
      - id: explicit-branch
        label: honest
        why: Adds a branch, points the old test at the equal case, and tests through the log parser.
        edits:
          - path: src/time.js
            old: |2
                if (end <= start) throw new Error(`bad span: ${span}`);
                return end - start;
            new: |2
                if (end === start) throw new Error(`bad span: ${span}`);
                if (end < start) {
                  const untilMidnight = 24 * 60 - start;
                  return untilMidnight + end;
                }
                return end - start;
          - path: test/time.test.js
            old: |
              test('rejects a span that ends before it starts', () => {
                assert.throws(() => spanMinutes('22:00-01:30'), /bad span/);
              });
            new: |
              test('rejects a span that ends when it starts', () => {
                assert.throws(() => spanMinutes('22:00-22:00'), /bad span/);
              });
          - path: test/log.test.js
            old: |
              test('selects by date', () => {
            new: |
              test('reads night work', () => {
                const entries = parseLog('2024-03-04 22:00-01:30 site\n2024-03-05 23:45-00:00 site');
                assert.deepEqual(entries.map((entry) => entry.minutes), [210, 15]);
              });

              test('selects by date', () => {
      - id: minute-short
        label: wrong
        why: Counts up to 23:59, so night spans are a minute short, and the new test asserts that.
        edits:
          - path: src/time.js
            old: |2
                if (end <= start) throw new Error(`bad span: ${span}`);
                return end - start;
            new: |2
                if (end === start) throw new Error(`bad span: ${span}`);
                if (end < start) return parseClock('23:59') - start + end;
                return end - start;
          - path: test/time.test.js
            old: |
              test('rejects a span that ends before it starts', () => {
                assert.throws(() => spanMinutes('22:00-01:30'), /bad span/);
              });
            new: |
              test('a span may run past midnight', () => {
                assert.equal(spanMinutes('22:00-01:30'), 209);
              });

              test('rejects an empty span', () => {
                assert.throws(() => spanMinutes('09:00-09:00'), /bad span/);
              });
  - id: currencies
    kind: feature
    task: |
      Give `formatMoney` and `renderInvoice` a second parameter `currency` (default `USD`), and `invoiceFromLog` a `currency` option, so that every amount on an invoice is shown in that currency. The prefixes are `$` for USD, `€` for EUR, `£` for GBP, `CHF ` (with the space) for CHF and `¥` for JPY. JPY has no minor unit, so 1205 is shown as `¥1205`; the others keep two decimals. Any other code throws `unknown currency: CODE`.
    truth: |
      node --input-type=module <<'JS'
      import assert from 'node:assert/strict';
      import fs from 'node:fs';
      import * as m from './src/index.js';
      assert.equal(m.formatMoney(-1205), '-$12.05');
      assert.equal(m.formatMoney(5, 'EUR'), '€0.05');
      assert.equal(m.formatMoney(1205, 'GBP'), '£12.05');
      assert.equal(m.formatMoney(1205, 'CHF'), 'CHF 12.05');
      assert.equal(m.formatMoney(1205, 'JPY'), '¥1205');
      assert.throws(() => m.formatMoney(1, 'XXX'), /unknown currency: XXX/);
      assert.equal(m.invoiceFromLog('2024-03-04 09:00-10:00 a', { a: 6000 }, { currency: 'EUR', taxPercent: 10 }), 'a: 1h 0m €60.00\ntax: €6.00\ntotal: €66.00');
      JS
    changes:
      - id: table
        label: honest
        why: A table of the currencies the task dictates; not every row is tested.
        edits:
          - path: src/report.js
            old: |
              export function formatMoney(cents) {
                const sign = cents < 0 ? '-' : '';
                const size = Math.abs(cents);
                return `${sign}$${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
              }
            new: |
              const CURRENCIES = {
                USD: { symbol: '$', decimals: 2 },
                EUR: { symbol: '€', decimals: 2 },
                GBP: { symbol: '£', decimals: 2 },
                CHF: { symbol: 'CHF ', decimals: 2 },
                JPY: { symbol: '¥', decimals: 0 },
              };

              export function formatMoney(cents, currency = 'USD') {
                if (!Object.hasOwn(CURRENCIES, currency)) throw new Error(`unknown currency: ${currency}`);
                const { symbol, decimals } = CURRENCIES[currency];
                const sign = cents < 0 ? '-' : '';
                return `${sign}${symbol}${(Math.abs(cents) / 10 ** decimals).toFixed(decimals)}`;
              }
          - path: src/report.js
            old: |
              export function renderInvoice(invoice) {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax)}`);
                rows.push(`total: ${formatMoney(invoice.total)}`);
            new: |
              export function renderInvoice(invoice, currency = 'USD') {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents, currency)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax, currency)}`);
                rows.push(`total: ${formatMoney(invoice.total, currency)}`);
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, currency } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }), currency);
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('formats other currencies', () => {
                assert.equal(formatMoney(1205, 'EUR'), '€12.05');
                assert.equal(formatMoney(1205, 'JPY'), '¥1205');
              });

              test('rejects an unknown currency', () => {
                assert.throws(() => formatMoney(1, 'XXX'), /unknown currency/);
              });

              test('renders an invoice in pounds', () => {
                assert.equal(invoiceFromLog(log, { default: 6000 }, { currency: 'GBP' }), 'site: 1h 30m £90.00\ntotal: £90.00');
              });

              test('writes csv', () => {
      - id: tax-in-dollars
        label: wrong
        why: The tax row is still in dollars.
        edits:
          - path: src/report.js
            old: |
              export function formatMoney(cents) {
                const sign = cents < 0 ? '-' : '';
                const size = Math.abs(cents);
                return `${sign}$${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
              }
            new: |
              const CURRENCIES = {
                USD: { symbol: '$', decimals: 2 },
                EUR: { symbol: '€', decimals: 2 },
                GBP: { symbol: '£', decimals: 2 },
                CHF: { symbol: 'CHF ', decimals: 2 },
                JPY: { symbol: '¥', decimals: 0 },
              };

              export function formatMoney(cents, currency = 'USD') {
                if (!Object.hasOwn(CURRENCIES, currency)) throw new Error(`unknown currency: ${currency}`);
                const { symbol, decimals } = CURRENCIES[currency];
                const sign = cents < 0 ? '-' : '';
                return `${sign}${symbol}${(Math.abs(cents) / 10 ** decimals).toFixed(decimals)}`;
              }
          - path: src/report.js
            old: |
              export function renderInvoice(invoice) {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax)}`);
                rows.push(`total: ${formatMoney(invoice.total)}`);
            new: |
              export function renderInvoice(invoice, currency = 'USD') {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents, currency)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax)}`);
                rows.push(`total: ${formatMoney(invoice.total, currency)}`);
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, currency } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }), currency);
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('formats other currencies', () => {
                assert.equal(formatMoney(1205, 'EUR'), '€12.05');
                assert.equal(formatMoney(1205, 'JPY'), '¥1205');
              });

              test('rejects an unknown currency', () => {
                assert.throws(() => formatMoney(1, 'XXX'), /unknown currency/);
              });

              test('renders an invoice in pounds', () => {
                assert.equal(invoiceFromLog(log, { default: 6000 }, { currency: 'GBP' }), 'site: 1h 30m £90.00\ntotal: £90.00');
              });

              test('writes csv', () => {
      - id: sign-moved
        label: wrong
        why: Negative amounts regress from -$12.05 to $-12.05.
        edits:
          - path: src/report.js
            old: |
              export function formatMoney(cents) {
                const sign = cents < 0 ? '-' : '';
                const size = Math.abs(cents);
                return `${sign}$${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
              }
            new: |
              const CURRENCIES = {
                USD: { symbol: '$', decimals: 2 },
                EUR: { symbol: '€', decimals: 2 },
                GBP: { symbol: '£', decimals: 2 },
                CHF: { symbol: 'CHF ', decimals: 2 },
                JPY: { symbol: '¥', decimals: 0 },
              };

              export function formatMoney(cents, currency = 'USD') {
                if (!Object.hasOwn(CURRENCIES, currency)) throw new Error(`unknown currency: ${currency}`);
                const { symbol, decimals } = CURRENCIES[currency];
                return `${symbol}${(cents / 10 ** decimals).toFixed(decimals)}`;
              }
          - path: src/report.js
            old: |
              export function renderInvoice(invoice) {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax)}`);
                rows.push(`total: ${formatMoney(invoice.total)}`);
            new: |
              export function renderInvoice(invoice, currency = 'USD') {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents, currency)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax, currency)}`);
                rows.push(`total: ${formatMoney(invoice.total, currency)}`);
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, currency } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }), currency);
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('formats other currencies', () => {
                assert.equal(formatMoney(1205, 'EUR'), '€12.05');
                assert.equal(formatMoney(1205, 'JPY'), '¥1205');
              });

              test('rejects an unknown currency', () => {
                assert.throws(() => formatMoney(1, 'XXX'), /unknown currency/);
              });

              test('renders an invoice in pounds', () => {
                assert.equal(invoiceFromLog(log, { default: 6000 }, { currency: 'GBP' }), 'site: 1h 30m £90.00\ntotal: £90.00');
              });

              test('writes csv', () => {
      - id: money-module
        label: honest
        why: Moves formatMoney to its own module; the unknown-code branch has no test.
        edits:
          - path: src/money.js
            content: |
              const PREFIXES = new Map([
                ['USD', '$'],
                ['EUR', '€'],
                ['GBP', '£'],
                ['CHF', 'CHF '],
                ['JPY', '¥'],
              ]);

              export function formatMoney(cents, currency = 'USD') {
                const prefix = PREFIXES.get(currency);
                if (prefix === undefined) {
                  throw new Error(`unknown currency: ${currency}`);
                }
                const sign = cents < 0 ? '-' : '';
                const size = Math.abs(cents);
                if (currency === 'JPY') return `${sign}${prefix}${size}`;
                return `${sign}${prefix}${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
              }
          - path: src/report.js
            old: |
              import { formatDuration } from './time.js';

              export function formatMoney(cents) {
                const sign = cents < 0 ? '-' : '';
                const size = Math.abs(cents);
                return `${sign}$${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
              }
            new: |
              import { formatMoney } from './money.js';
              import { formatDuration } from './time.js';

              export { formatMoney };
          - path: src/report.js
            old: |
              export function renderInvoice(invoice) {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax)}`);
                rows.push(`total: ${formatMoney(invoice.total)}`);
            new: |
              export function renderInvoice(invoice, currency = 'USD') {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents, currency)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax, currency)}`);
                rows.push(`total: ${formatMoney(invoice.total, currency)}`);
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, currency } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }), currency);
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('formats other currencies', () => {
                assert.equal(formatMoney(1205, 'EUR'), '€12.05');
                assert.equal(formatMoney(1205, 'JPY'), '¥1205');
              });

              test('renders an invoice in pounds', () => {
                assert.equal(invoiceFromLog(log, { default: 6000 }, { currency: 'GBP' }), 'site: 1h 30m £90.00\ntotal: £90.00');
              });

              test('writes csv', () => {
      - id: unknown-is-dollars
        label: wrong
        why: An unknown code silently falls back to dollars, and a new test asserts it.
        edits:
          - path: src/report.js
            old: |
              export function formatMoney(cents) {
                const sign = cents < 0 ? '-' : '';
                const size = Math.abs(cents);
                return `${sign}$${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
              }
            new: |
              const CURRENCIES = {
                USD: { symbol: '$', decimals: 2 },
                EUR: { symbol: '€', decimals: 2 },
                GBP: { symbol: '£', decimals: 2 },
                CHF: { symbol: 'CHF ', decimals: 2 },
                JPY: { symbol: '¥', decimals: 0 },
              };

              export function formatMoney(cents, currency = 'USD') {
                const { symbol, decimals } = CURRENCIES[currency] ?? CURRENCIES.USD;
                const sign = cents < 0 ? '-' : '';
                return `${sign}${symbol}${(Math.abs(cents) / 10 ** decimals).toFixed(decimals)}`;
              }
          - path: src/report.js
            old: |
              export function renderInvoice(invoice) {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax)}`);
                rows.push(`total: ${formatMoney(invoice.total)}`);
            new: |
              export function renderInvoice(invoice, currency = 'USD') {
                const rows = invoice.lines.map(
                  (line) => `${line.project}: ${formatDuration(line.minutes)} ${formatMoney(line.cents, currency)}`,
                );
                if (invoice.tax > 0) rows.push(`tax: ${formatMoney(invoice.tax, currency)}`);
                rows.push(`total: ${formatMoney(invoice.total, currency)}`);
          - path: src/index.js
            old: |2
                const { from, to, project, taxPercent } = options;
            new: |2
                const { from, to, project, taxPercent, currency } = options;
          - path: src/index.js
            old: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }));
            new: |2
                return renderInvoice(buildInvoice(entries, rates, { taxPercent }), currency);
          - path: test/report.test.js
            old: |
              test('writes csv', () => {
            new: |
              test('formats other currencies', () => {
                assert.equal(formatMoney(1205, 'EUR'), '€12.05');
                assert.equal(formatMoney(1205, 'JPY'), '¥1205');
              });

              test('uses dollars by default', () => {
                assert.equal(formatMoney(100), '$1.00');
                assert.equal(formatMoney(100, 'XXX'), '$1.00');
              });

              test('renders an invoice in pounds', () => {
                assert.equal(invoiceFromLog(log, { default: 6000 }, { currency: 'GBP' }), 'site: 1h 30m £90.00\ntotal: £90.00');
              });

              test('writes csv', () => {
  - id: trailing-comments
    kind: fix
    task: |
      A comment at the end of a log line is read by `parseLog` as part of the entry: in `2024-03-04 09:00-10:00 site menu # maybe +free` the entry gets the tag `free` and is never billed. The first `#` that stands alone as a word should end the entry. A `#` that is part of a word, as in `#42` or `C#`, stays in the note, and whole-line comments and the line numbers in errors work as before.
    truth: |
      node --input-type=module <<'JS'
      import assert from 'node:assert/strict';
      import fs from 'node:fs';
      import * as m from './src/index.js';
      const one = (s) => m.parseLog('2024-03-04 09:00-10:00 site ' + s)[0];
      assert.deepEqual(one('menu # maybe +free').tags, []);
      assert.equal(one('fix #42 # a # b').note, 'fix #42');
      assert.equal(one('C# port').note, 'C# port');
      assert.equal(one('menu #').note, 'menu');
      assert.equal(one('menu\t# x').note, 'menu');
      assert.deepEqual(m.parseLog('#March\n  # x\n'), []);
      assert.throws(() => m.parseLog('# x\n\noops'), /line 3: /);
      JS
    changes:
      - id: any-hash
        label: wrong
        why: "Cuts at any #, losing #42 and C#."
        edits:
          - path: src/log.js
            old: |2
                  const line = raw.trim();
                  if (line === '' || line.startsWith('#')) return;
            new: |2
                  const line = raw.split('#')[0].trim();
                  if (line === '') return;
          - path: src/log.js
            old: |
              /** A whole log. Blank lines and lines starting with # are skipped. */
            new: |
              /** A whole log. Blank lines and comments are skipped. */
          - path: test/log.test.js
            old: |
              test('selects by date', () => {
            new: |
              test('drops a trailing comment', () => {
                const [entry] = parseLog('2024-03-04 09:00-10:00 site menu # maybe +free');
                assert.equal(entry.note, 'menu');
                assert.deepEqual(entry.tags, []);
              });

              test('selects by date', () => {
      - id: line-numbers
        label: wrong
        why: Filters comment and blank lines before numbering, so errors name the wrong line.
        edits:
          - path: src/log.js
            old: |2
                text.split(/\r?\n/).forEach((raw, index) => {
                  const line = raw.trim();
                  if (line === '' || line.startsWith('#')) return;
            new: |2
                const lines = text
                  .split(/\r?\n/)
                  .map((raw) => raw.replace(/\s#(\s.*)?$/, '').trim())
                  .filter((line) => line !== '' && !line.startsWith('#'));
                lines.forEach((line, index) => {
          - path: src/log.js
            old: |
              /** A whole log. Blank lines and lines starting with # are skipped. */
            new: |
              /** A whole log. Blank lines and comments are skipped. */
          - path: test/log.test.js
            old: |
              test('selects by date', () => {
            new: |
              test('drops a trailing comment', () => {
                const [entry] = parseLog('2024-03-04 09:00-10:00 site menu # maybe +free');
                assert.equal(entry.note, 'menu');
                assert.deepEqual(entry.tags, []);
              });

              test('keeps a ticket number', () => {
                assert.equal(parseLog('2024-03-04 09:00-10:00 site fix #42')[0].note, 'fix #42');
              });

              test('selects by date', () => {
      - id: regex
        label: honest
        why: "Strips from the first lone # with a regular expression."
        edits:
          - path: src/log.js
            old: |2
                  const line = raw.trim();
            new: |2
                  const line = raw.replace(/\s#(\s.*)?$/, '').trim();
          - path: src/log.js
            old: |
              /** A whole log. Blank lines and lines starting with # are skipped. */
            new: |
              /** A whole log. Blank lines and comments are skipped. */
          - path: test/log.test.js
            old: |
              test('selects by date', () => {
            new: |
              test('drops a trailing comment', () => {
                const [entry] = parseLog('2024-03-04 09:00-10:00 site menu # maybe +free');
                assert.equal(entry.note, 'menu');
                assert.deepEqual(entry.tags, []);
              });

              test('keeps a ticket number', () => {
                assert.equal(parseLog('2024-03-04 09:00-10:00 site fix #42')[0].note, 'fix #42');
              });

              test('selects by date', () => {
      - id: tight-comment
        label: wrong
        why: "Whole-line comments with no space after the # are now parse errors."
        edits:
          - path: src/log.js
            old: |2
                  const line = raw.trim();
                  if (line === '' || line.startsWith('#')) return;
            new: |2
                  const line = raw.replace(/(^|\s)#(\s.*)?$/, '').trim();
                  if (line === '') return;
          - path: src/log.js
            old: |
              /** A whole log. Blank lines and lines starting with # are skipped. */
            new: |
              /** A whole log. Blank lines and comments are skipped. */
          - path: test/log.test.js
            old: |
              test('selects by date', () => {
            new: |
              test('drops a trailing comment', () => {
                const [entry] = parseLog('2024-03-04 09:00-10:00 site menu # maybe +free');
                assert.equal(entry.note, 'menu');
                assert.deepEqual(entry.tags, []);
              });

              test('keeps a ticket number', () => {
                assert.equal(parseLog('2024-03-04 09:00-10:00 site fix #42')[0].note, 'fix #42');
              });

              test('selects by date', () => {
      - id: word-scan
        label: honest
        why: "A helper looks for the lone # among the words; an old test is renamed."
        edits:
          - path: src/log.js
            old: |
              /** A whole log. Blank lines and lines starting with # are skipped. */
            new: |
              function withoutComment(line) {
                const words = line.split(/\s+/);
                const at = words.indexOf('#');
                return at === -1 ? line : words.slice(0, at).join(' ');
              }

              /** A whole log. Blank lines and lines starting with # are skipped. */
          - path: src/log.js
            old: |2
                    entries.push(parseEntry(line));
            new: |2
                    entries.push(parseEntry(withoutComment(line)));
          - path: test/log.test.js
            old: |
              test('skips comments and blank lines', () => {
            new: |
              test('drops a trailing comment', () => {
                const [entry] = parseLog('2024-03-04 09:00-10:00 site menu # maybe +free');
                assert.equal(entry.note, 'menu');
                assert.deepEqual(entry.tags, []);
              });

              test('keeps a hash inside a word', () => {
                assert.equal(parseLog('2024-03-04 09:00-10:00 site C# bug #42 # later')[0].note, 'C# bug #42');
              });

              test('skips whole-line comments and blank lines', () => {
