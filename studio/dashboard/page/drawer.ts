import type { Detail } from "../detail.js";
import { actionButton, callApi } from "./api.js";
import {
  type Child,
  dollars,
  drawing,
  el,
  fill,
  heading,
  pill,
  rows,
  statePill,
  timeline,
  withCode,
} from "./elements.js";

const TONES = { pass: "good", review: "waits", unknown: "waits", fail: "bad", note: "quiet" } as const;

const dialog = document.querySelector("dialog") as HTMLDialogElement;
let shown: Detail | undefined;

const selectedEpic = () => location.hash.slice(1);
const section = (title: string, ...children: Child[]) => el("section", "", heading(title), ...children);

dialog.onclose = () => {
  shown = undefined;
  history.replaceState(null, "", location.pathname + location.search);
};

/** Shows the epic that the URL names. A diff that awaits approval is not refreshed while it is being read. */
export async function followUrl(): Promise<void> {
  if (!selectedEpic()) return dialog.close();
  if (shown?.id !== selectedEpic() || !shown.approvable) await load();
}

async function load(banner?: HTMLElement): Promise<void> {
  const id = selectedEpic();
  const detail = await callApi<Detail>(`epic?id=${id}`);
  if (id !== selectedEpic() || (!banner && JSON.stringify(detail) === JSON.stringify(shown))) return;
  shown = detail;
  const { scrollTop } = dialog;
  fill(dialog, {}, renderDetail(detail, banner));
  if (dialog.open) dialog.scrollTop = scrollTop;
  else dialog.showModal();
}

function renderDetail(detail: Detail, banner?: HTMLElement): Child[] {
  const { id, title, message, advice, approvable, findings, receipt, plan, diff, spend, earlier } = detail;
  const close = el("button", "", "Close");
  close.onclick = () => dialog.close();
  return [
    el(
      "header",
      "",
      el("h1", "grow", el("span", "id", id), " ", title),
      !!spend?.calls && el("span", "faint", dollars(spend)),
      statePill(detail),
      close,
    ),
    banner,
    message &&
      section(
        "Outcome",
        el("p", "", message),
        approvable ? decision(id, approvable) : el("p", "faint", ...withCode(advice)),
      ),
    findings.length > 0 &&
      section(
        "Findings",
        rows(
          findings.map(({ severity, where, message, evidence }) => [
            el("div", "grow", el("p", "id", where), el("p", "", message), evidence && el("pre", "faint", evidence)),
            pill(TONES[severity], severity),
          ]),
        ),
      ),
    receipt &&
      section(
        detail.state === "done" ? "Receipt" : "Latest proof",
        el(
          "dl",
          "",
          el("dt", "", "Verdict"),
          el("dd", "", pill(TONES[receipt.verdict], receipt.verdict)),
          ...receipt.facts.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)]),
        ),
      ),
    plan && section("Plan", drawing(plan)),
    diff &&
      section(
        "Diff",
        el(
          "p",
          diff.cut ? "banner waits" : "id",
          diff.cut && "The diff is truncated. To see all of it, run ",
          `git diff ${diff.base.slice(0, 10)} ${diff.head.slice(0, 10)}`,
        ),
        diffLines(diff.text),
      ),
    section(
      "Timeline",
      earlier > 0 && el("small", "", ...withCode(`\`forge logs ${id}\` has ${earlier} earlier lines.`)),
      detail.timeline.length === 0 && el("p", "faint", "It hasn't started in this clone."),
      timeline(detail.timeline, ({ subtask }) => subtask && subtask !== id && el("span", "id", `${subtask} `)),
    ),
  ];
}

function decision(epic: string, commit: string): HTMLElement {
  const label = "Note for the next attempt";
  const note = fill(el("input"), { placeholder: label, "aria-label": label, maxlength: 8000 }, []);
  const decide = (path: string, done: string) => async () => {
    const banner = await callApi(path, { epic, commit, note: note.value }).then(
      () => el("p", "banner good", ...withCode(done)),
      (error: Error) => el("p", "banner bad", ...withCode(error.message)),
    );
    await load(banner).catch(() => dialog.querySelector("header")?.after(banner));
  };
  const next = "by the running engine, or at the next `forge run`.";
  return el(
    "div",
    "decision",
    actionButton(
      `Approve ${commit.slice(0, 10)}`,
      "primary",
      decide("approve", `Approved. It will be proven again and landed ${next}`),
    ),
    note,
    actionButton("Reject", "", decide("reject", `Rejected. It will be revised ${next}`)),
  );
}

function diffLines(text: string): HTMLElement {
  const block = el("pre", "diff");
  let inHunk = false;
  for (const line of text.split("\n")) {
    const opensFile = line.startsWith("diff --git ");
    inHunk = !opensFile && (inHunk || line.startsWith("@@"));
    const tone = inHunk ? { "+": "good", "-": "bad", "@": "quiet" }[line.charAt(0)] : "quiet";
    if (inHunk || !/^(index|---|\+\+\+) /.test(line)) block.append(el("span", opensFile ? "file" : tone, line));
  }
  return block;
}
