/** @jsxImportSource preact */
import type { Detail } from "../detail.js";
import { Facts, Pill, Section, WithMarks } from "./elements.js";
import { List, Pager } from "./lists.js";

const TONES = {
  pass: "good",
  passed: "good",
  review: "waits",
  unknown: "waits",
  fail: "bad",
  failed: "bad",
  note: "quiet",
  dropped: "quiet",
  not_checked: "quiet",
} as const;

const Result = ({ of }: { of: keyof typeof TONES }) => <Pill tone={TONES[of]}>{of.replace("_", " ")}</Pill>;

export const Criteria = ({ criteria }: Detail) =>
  criteria.length > 0 && (
    <Section id="criteria" title="Criteria">
      <ul>
        {criteria.map(({ text, result, tests }) => (
          <li key={text} class="row">
            <div class="grow">
              <WithMarks text={text} />
              <ul>
                {tests.map((test) => (
                  <li key={test.name} class="test">
                    <span class={TONES[test.result]}>{test.result}</span> <span class="id">{test.name}</span>
                    {test.why && <small> ({test.why})</small>}
                  </li>
                ))}
              </ul>
            </div>
            <Result of={result} />
          </li>
        ))}
      </ul>
    </Section>
  );

export const Receipt = ({ receipt, state }: Detail) =>
  receipt && (
    <Section id="receipt" title={state === "done" ? "Receipt" : "Latest proof"}>
      <Result of={receipt.verdict} />
      <Facts facts={receipt.facts} />
      {receipt.neverRan.length > 0 && <h3>Changed lines that never ran</h3>}
      <ul>
        {receipt.neverRan.map((lines) => (
          <li key={lines}>
            <code>{lines}</code>
          </li>
        ))}
      </ul>
    </Section>
  );

export const Findings = ({ findings }: Detail) =>
  findings.count > 0 && (
    <Section id="findings" title="Findings" count={findings.count}>
      <List name="findings" page={findings}>
        {({ severity, where, message, evidence }) => (
          <li class="row">
            <div class="grow">
              <p class="id">{where}</p>
              <p>{message}</p>
              {evidence && (
                <pre class="faint">
                  {evidence.split("\n").map((line) => (
                    <span>
                      <WithMarks text={line} />
                    </span>
                  ))}
                </pre>
              )}
            </div>
            <Result of={severity} />
          </li>
        )}
      </List>
    </Section>
  );

export const Diff = ({ diff }: Detail) =>
  diff && (
    <Section id="diff" title="Diff">
      <p class="id">
        git diff {diff.base.slice(0, 10)} {diff.head.slice(0, 10)}
      </p>
      <Pager name="diff" page={diff} />
      <pre class="diff">
        {diff.rows.map(({ kind, text, neverRan }) => (
          <span class={neverRan ? `${kind} never-ran` : kind}>
            {neverRan && <small>never ran</small>}
            <WithMarks text={text} />
          </span>
        ))}
      </pre>
      {diff.pages > 1 && <Pager name="diff" page={diff} />}
    </Section>
  );
