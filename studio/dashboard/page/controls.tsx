/** @jsxImportSource preact */
import { useState } from "preact/hooks";
import type { Action } from "../../epic-actions.js";
import type { Control } from "../controls.js";
import type { Detail } from "../detail.js";
import { ActionButton, ResultBanner, TextField, useDraft, useSender } from "./actions.js";

interface Wording {
  label: string;
  hint: string;
  /** What is said once the server has accepted it. */
  done: string;
  note?: "optional" | "required";
  /** It takes effect only while an engine runs. */
  needsEngine?: true;
}

const WORDINGS: Record<Action, Wording> = {
  approve: { label: "Approve", hint: "Proves this commit again, then lands it.", done: "Approved.", needsEngine: true },
  reject: {
    label: "Reject",
    hint: "A worker revises this change, with your note.",
    done: "Rejected.",
    note: "optional",
    needsEngine: true,
  },
  answer: {
    label: "Answer",
    hint: "Work resumes from where it stood.",
    done: "Answered.",
    note: "required",
    needsEngine: true,
  },
  tell: {
    label: "Tell",
    hint: "Adds your note to the task.",
    done: "The note was added to the task.",
    note: "required",
  },
  unshelve: {
    label: "Unshelve",
    hint: "Continues from the work so far, with your note.",
    done: "Unshelved.",
    note: "optional",
    needsEngine: true,
  },
  requeue: {
    label: "Requeue",
    hint: "Drops the work so far and starts again, with your note.",
    done: "Requeued.",
    note: "optional",
    needsEngine: true,
  },
  cancel: { label: "Cancel epic", hint: "Shelves it, and keeps its work on its branch.", done: "Cancelled." },
};

interface Props {
  detail: Detail;
  hasEngine: boolean;
  /** Set while the drawer can't be brought up to date. */
  isStale: boolean;
}

export function Controls({ detail: { id, controls, approvable, question, digest }, hasEngine, isStale }: Props) {
  const sender = useSender();
  const draft = useDraft(`note:${id}`);
  const [note, setNote] = draft;
  // The drawer is live, so the diff, the question and the findings can be replaced while they are being read.
  const [seen, setSeen] = useState(digest);
  const isUnseen = (approvable ?? question) !== undefined && seen !== digest;

  const explainRefusal = ({ action, refusal }: Control): string | undefined => {
    if (sender.refusal ?? refusal) return sender.refusal ?? refusal;
    if (isStale) return "What is shown here may be out of date.";
    if (isUnseen) return "The epic changed while you were reading.";
    return WORDINGS[action].note === "required" && !note.trim() ? "Type something first." : undefined;
  };
  const press = (action: Action) =>
    sender.send(action, { epic: id, commit: approvable, question, digest: seen, note }, () => {
      const wording = WORDINGS[action];
      if (wording.note) setNote("");
      return wording.needsEngine && !hasEngine ? `${wording.done} Start \`forge run\` to continue.` : wording.done;
    });

  return (
    <div class="controls">
      {isUnseen && (
        <p class="banner waits">
          The {approvable ? "diff" : "question"} or the findings changed while this was open.{" "}
          <button type="button" onClick={() => setSeen(digest)}>
            I have read it
          </button>
        </p>
      )}
      {controls.some(({ action }) => WORDINGS[action].note) && (
        <TextField label={question ? "Your answer" : "Note for the worker"} draft={draft} />
      )}
      {controls.map((control) => (
        <ActionButton
          key={control.action}
          isPrimary={["approve", "answer", "unshelve"].includes(control.action)}
          hint={WORDINGS[control.action].hint}
          refusal={explainRefusal(control)}
          onPress={() => press(control.action)}
        >
          {WORDINGS[control.action].label}
          {control.action === "approve" && ` ${approvable?.slice(0, 10)}`}
        </ActionButton>
      ))}
      <ResultBanner result={sender.result} />
    </div>
  );
}
