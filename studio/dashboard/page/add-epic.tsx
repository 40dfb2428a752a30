/** @jsxImportSource preact */
import type { Kind } from "#kernel";
import { ActionButton, ResultBanner, TextField, useDraft, useSender } from "./actions.js";
import { Section } from "./elements.js";

const KINDS: Kind[] = ["feature", "fix", "refactor", "test", "docs", "chore"];

export function AddEpic({ hasEngine }: { hasEngine: boolean }) {
  const { refusal, result, send } = useSender();
  const [title, setTitle] = useDraft("add:title");
  const [kind, setKind] = useDraft("add:kind");
  const description = useDraft("add:description");
  const criteria = useDraft("add:criteria");

  const add = () => {
    const acceptance = criteria[0].split("\n").filter((line) => line.trim());
    const epic = {
      title,
      description: description[0],
      kind: kind || undefined,
      acceptance: acceptance.length > 0 ? acceptance : undefined,
    };
    send<{ epic: string }>("add", epic, (added) => {
      for (const clear of [setTitle, setKind, description[1], criteria[1]]) clear("");
      return `Added ${added.epic} to the backlog.${hasEngine ? "" : " Start `forge run` to build it."}`;
    });
  };

  return (
    <Section id="add" title="New epic">
      <div class="controls">
        <label>
          <small>Title</small>
          <input value={title} onInput={({ currentTarget }) => setTitle(currentTarget.value)} />
        </label>
        <TextField label="What to build" draft={description} rows={3} />
        <TextField label="Acceptance criteria, one to a line" draft={criteria} />
        <label>
          <small>Kind</small>
          <select value={kind} onChange={({ currentTarget }) => setKind(currentTarget.value)}>
            <option value="">Let Forge choose</option>
            {KINDS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <ActionButton isPrimary refusal={refusal ?? (title.trim() ? undefined : "Give it a title.")} onPress={add}>
          Add to the backlog
        </ActionButton>
        <ResultBanner result={result} />
      </div>
    </Section>
  );
}
