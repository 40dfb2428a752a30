export const STYLESHEET = `
:root {
  color-scheme: light dark;
  --page: #f6f5f1; --card: #fff; --line: #e4e1d9; --ink: #22211e; --faint: #6c6960;
  --good: #23744a; --waits: #96600a; --bad: #b5382c; --busy: #2a62b8;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #141517; --card: #1c1e21; --line: #2e3136; --ink: #e8e6e1; --faint: #9a9ca1;
    --good: #6cc795; --waits: #e6b455; --bad: #f08c80; --busy: #85b1f5;
  }
}
* { box-sizing: border-box; --wash: color-mix(in srgb, var(--tone) 10%, var(--card)); }
.quiet { --tone: var(--faint); } .good { --tone: var(--good); } .waits { --tone: var(--waits); }
.bad { --tone: var(--bad); } .busy { --tone: var(--busy); }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
header, main { max-width: 1240px; margin: auto; padding: 0 24px; }
main { padding-bottom: 40px; }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 12px; padding-block: 20px; }
h1 { margin: 0; font-size: 18px; }
h2 { margin: 0 0 10px; font-size: 12px; font-weight: 600; letter-spacing: .06em; text-transform: uppercase; color: var(--faint); }
h3 { margin: 14px 0 6px; font-size: 12px; font-weight: 500; color: var(--faint); }
p { margin: 0; }
ul { margin: 0; padding: 0; list-style: none; }
code, pre, .id { font: 12px/1.6 var(--mono); }
small, time, .id, .faint { color: var(--faint); }
small, time { font-size: 12px; }
time, .pill, .figure { white-space: nowrap; font-variant-numeric: tabular-nums; }
a { color: inherit; text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--busy); outline-offset: 2px; }
/* What stands beside a title moves below it, rather than squeeze its words apart. */
.grow { flex: 1 1 240px; min-width: 0; }
button { padding: 6px 14px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); color: inherit; font: inherit; cursor: pointer; white-space: nowrap; }
.primary { border-color: var(--ink); background: var(--ink); color: var(--card); }
button[aria-disabled="true"] { opacity: .45; cursor: not-allowed; }
.pill { padding: 1px 9px; border-radius: 99px; background: var(--wash); color: var(--tone); font-size: 12px; font-weight: 500; }
.banner { margin-bottom: 16px; padding: 10px 16px; border-radius: 10px; background: var(--wash); color: var(--tone); white-space: pre-wrap; }
section, .tile { margin-bottom: 16px; padding: 16px 20px; border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
.notice { position: sticky; top: 8px; z-index: 1; }
[role="status"]:empty { position: absolute; }
.toolbar { display: flex; gap: 8px; margin-bottom: 16px; }
.toolbar input { background: var(--card); }
.pager { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 8px; margin-top: 8px; }
.pager .grow { flex-basis: auto; }
.pager span { display: flex; gap: 3px; }
.pager button { width: 32px; padding: 4px 0; }
#waiting { border-color: color-mix(in srgb, var(--waits) 50%, var(--line)); }
#waiting h2 { color: var(--waits); }
#glance { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); column-gap: 16px; }
.tile h2 { margin: 0; }
.tile strong { display: block; font-size: 34px; font-weight: 600; line-height: 1.3; letter-spacing: -.02em; color: var(--tone, var(--ink)); }
.columns { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); column-gap: 16px; }
.uneven { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
.row { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 12px; padding: 8px 0; }
.row + .row { border-top: 1px solid var(--line); }
.row:last-child { padding-bottom: 0; }
.row .explanation { color: var(--faint); }
.explanation a { text-decoration: underline; }
.explanation, .prose { white-space: pre-wrap; }
.test { font-size: 12px; }
.test > :first-child { color: var(--tone); }
.board { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 10px; }
.board h3 { margin-top: 0; }
.board h3::first-letter { text-transform: uppercase; }
.board a { display: block; margin-bottom: 6px; padding: 7px 10px; border-radius: 8px; background: var(--wash); font-size: 13px; line-height: 1.35; }
.board small { display: block; margin-top: 2px; }
.drawing { overflow-x: auto; }
.drawing svg { display: block; margin: auto; }
#workflow svg { width: 100%; min-width: 760px; height: auto; }
.drawing rect { fill: var(--wash); stroke: color-mix(in srgb, var(--tone) 55%, var(--card)); }
.drawing .quiet rect { fill: var(--card); stroke: var(--line); }
.drawing text { fill: var(--tone); font-size: 13px; font-weight: 500; text-anchor: middle; dominant-baseline: central; }
.drawing path { fill: none; stroke: var(--faint); stroke-opacity: .6; stroke-linejoin: round; }
.drawing .back { stroke-dasharray: 3 4; }
.hours { display: flex; align-items: end; gap: 4px; }
.hours li { flex: 1; max-width: 34px; min-width: 0; color: var(--faint); font-size: 10px; text-align: center; white-space: nowrap; }
.bar { min-height: 2px; border-radius: 3px 3px 0 0; background: var(--busy); opacity: .7; }
.moment { display: flex; align-items: baseline; gap: 10px; padding: 3px 0; }
.moment::before { content: ""; flex: none; width: 7px; height: 7px; border-radius: 50%; background: var(--tone); }
.moment.quiet::before { opacity: .35; }
.moment p { white-space: pre-line; }
dialog { width: min(880px, 100vw); max-width: none; height: 100dvh; max-height: none; margin: 0 0 0 auto; padding: 0 24px 24px; border: 0; background: var(--page); color: inherit; overscroll-behavior: contain; }
dialog::backdrop { background: #0007; }
dialog header { padding-inline: 0; }
.controls { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; margin-top: 12px; }
.controls .banner, #masthead .banner { margin: 0; }
.action { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 12px; }
.action small { flex: 1 1 140px; }
.action small:empty { display: none; }
.controls .action button { min-width: 120px; }
input, textarea, select { display: block; width: 100%; min-width: 0; padding: 6px 12px; border: 1px solid var(--line); border-radius: 8px; background: var(--page); color: inherit; font: inherit; }
textarea { resize: vertical; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 4px 20px; margin: 8px 0 0; }
dt { color: var(--faint); } dd { margin: 0; }
pre { margin: 8px 0 0; white-space: pre-wrap; }
/* The rows that continue a line are indented behind a striped bar, which no text can imitate. */
pre > span { position: relative; display: block; min-height: 1lh; padding: 0 8px 0 calc(8px + 4ch); text-indent: -4ch; white-space: break-spaces; word-break: break-all; }
pre > span::before { content: ""; position: absolute; inset: 1lh auto 0 8px; width: 3ch; background: repeating-linear-gradient(135deg, currentColor 0 1px, transparent 1px 4px); }
mark { border-radius: 3px; background: var(--waits); color: var(--card); }
.diff .added { --tone: var(--good); } .diff .removed { --tone: var(--bad); }
.diff .warning, .diff .never-ran { --tone: var(--waits); }
.diff .added, .diff .removed, .diff .warning { background: var(--wash); color: var(--tone); }
.diff small { float: right; margin-left: 12px; text-indent: 0; user-select: none; }
.diff .info { color: var(--faint); }
.diff .file { margin-top: 10px; border-block: 4px solid transparent; border-radius: 6px; background: var(--page); font-weight: 600; }
@media (max-width: 860px) {
  #glance, .board { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .columns { grid-template-columns: minmax(0, 1fr); }
}
@media (max-width: 520px) {
  header, main, dialog { padding-inline: 12px; }
  section, .tile { margin-bottom: 10px; padding: 12px 14px; }
  #masthead .grow { flex-basis: 160px; }
  .row > .grow, dialog h1.grow { flex-basis: 100%; }
  dialog header button { margin-left: auto; }
  #glance { column-gap: 10px; }
  .tile strong { font-size: 24px; }
  .board, dl { grid-template-columns: minmax(0, 1fr); }
  dl { gap: 0; } dd { margin-bottom: 6px; }
}
`;
