import { Epic } from "forge-agent";
import { type Following, readTargetHistory } from "../follow/context.js";
import { epicIdOf, listIssuesOnce, toEpic } from "./to-epic.js";

/**
 * Gives a record to each new issue that a maintainer has labelled. The record keeps the issue's text, so its author
 * can't change the task later. Returns the epic ids of all the open issues that have the label.
 */
export async function importLabelled(context: Following, label: string, backlog: Epic[]): Promise<Set<string>> {
  const { forge, host, records, statuses, notify } = context;
  const issues = await listIssuesOnce(host, [label]);
  const { landed, reverted } = await readTargetHistory(context);
  const listed = new Set(backlog.map(({ id }) => id.toLowerCase()));
  for (const issue of issues) {
    const id = epicIdOf(host, issue);
    if (listed.has(id.toLowerCase()) || records.has(id) || statuses.get(id) || landed.has(id) || reverted.has(id))
      continue;
    // An issue template can put a label on anyone's issue.
    const labeler = await host.findLabeler(issue.number, label);
    if (!labeler || !(await host.canWrite(labeler))) {
      notify(id, "not imported, since nobody with write access gave it the label");
      continue;
    }
    const epic = forge.redact(Epic.parse(toEpic(host, issue)));
    await records.update(epic, () => ({ epic }));
    forge.emit({
      type: "issue_imported",
      epic: id,
      issue: issue.number,
      notice: `imported from issue ${issue.number}`,
    });
  }
  return new Set(issues.map((issue) => epicIdOf(host, issue)));
}
