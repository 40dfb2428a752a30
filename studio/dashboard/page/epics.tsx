/** @jsxImportSource preact */
import type { EpicRow } from "../epic-row.js";
import type { Page } from "../paging.js";
import { Clock, EpicLink, Pill, Section, WithCode } from "./elements.js";
import { List } from "./lists.js";

interface Props {
  /** The list's name in the query, and its element's id. */
  name: string;
  title: string;
  page: Page<EpicRow>;
  /** What to say if there are no such epics. */
  empty?: string;
}

export const EpicList = ({ name, title, page, empty }: Props) => (
  <Section id={name} title={title} count={page.count}>
    {page.count === 0 && <p class="faint">{empty}</p>}
    <List name={name} page={page}>
      {(epic) => (
        <li key={epic.id} class="row">
          <div class="grow">
            <EpicLink id={epic.id}>
              <span class="id">{epic.id}</span> {epic.title}
            </EpicLink>
            {epic.state !== "done" && <Explanation epic={epic} />}
          </div>
          <Pill tone={epic.tone}>{epic.label}</Pill>
          {epic.since && <Clock time={epic.since} />}
        </li>
      )}
    </List>
  </Section>
);

/** Says why an epic is in its state, with links to what it waits for. */
export const Explanation = ({ epic: { message, blockedBy, url } }: { epic: EpicRow }) => (
  <div class="explanation">
    {message && (
      <p>
        <WithCode text={message} />
      </p>
    )}
    {blockedBy.length > 0 && (
      <p>
        It waits until{" "}
        {blockedBy.map((id, index) => (
          <>
            {index > 0 && ", "}
            <EpicLink id={id} />
          </>
        ))}{" "}
        {blockedBy.length > 1 ? "have" : "has"} landed.
      </p>
    )}
    {url && (
      <a href={url} target="_blank" rel="noreferrer">
        Open the pull request
      </a>
    )}
  </div>
);
