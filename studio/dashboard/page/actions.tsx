/** @jsxImportSource preact */
import { useContext, useId, useState } from "preact/hooks";
import { callApi } from "./api.js";
import { ConnectionContext } from "./connection.js";
import { type Parent, WithCode } from "./elements.js";

interface Result {
  tone: "good" | "bad";
  text: string;
}

export interface Sender {
  /** Why nothing can be sent now. */
  refusal?: string;
  /** What came of the last request. */
  result?: Result;
  /** Posts a request. If it is accepted, `confirm` gives the words to show. */
  send<Answer>(path: string, body: object, confirm: (answer: Answer) => string): Promise<void>;
}

export function useSender(): Sender {
  const { readOnly, poll } = useContext(ConnectionContext);
  const [isSending, setSending] = useState(false);
  const [result, setResult] = useState<Result>();
  return {
    refusal: readOnly ?? (isSending ? "Sending…" : undefined),
    result,
    async send(path, body, confirm) {
      setSending(true);
      try {
        setResult({ tone: "good", text: confirm(await callApi(path, body)) });
      } catch (error) {
        setResult({ tone: "bad", text: (error as Error).message });
      }
      await poll();
      setSending(false);
    },
  };
}

export const ResultBanner = ({ result }: { result?: Result }) => (
  <div role="status">
    {result?.text && (
      <p class={`banner ${result.tone}`}>
        <WithCode text={result.text} />
      </p>
    )}
  </div>
);

interface ButtonProps extends Parent {
  isPrimary?: boolean;
  /** What a press does. */
  hint?: string;
  /** Why it can't be pressed. It is shown in place of the hint. */
  refusal?: string;
  onPress(): void;
}

/** It uses `aria-disabled`, because a `disabled` button loses the focus and is skipped by a screen reader. */
export function ActionButton({ isPrimary, hint, refusal, onPress, children }: ButtonProps) {
  const id = useId();
  return (
    <div class="action">
      <button
        type="button"
        class={isPrimary ? "primary" : undefined}
        aria-disabled={refusal !== undefined}
        aria-describedby={id}
        onClick={() => refusal === undefined && onPress()}
      >
        {children}
      </button>
      <small id={id}>
        <WithCode text={refusal ?? hint ?? ""} />
      </small>
    </div>
  );
}

/** Holds typed text. It outlasts a reload of the tab, which a new token needs. */
export function useDraft(key: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? "");
  const save = (typed: string) => {
    sessionStorage.setItem(key, typed);
    setText(typed);
  };
  return [text, save];
}

interface FieldProps {
  label: string;
  draft: ReturnType<typeof useDraft>;
  rows?: number;
}

export const TextField = ({ label, draft: [text, setText], rows = 2 }: FieldProps) => (
  <label>
    <small>{label}</small>
    <textarea rows={rows} value={text} onInput={({ currentTarget }) => setText(currentTarget.value)} />
  </label>
);
