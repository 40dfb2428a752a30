import { UsageError } from "forge-agent";
import { z } from "zod";
import type { Session } from "#internal";
import type { EpicState } from "#kernel";
import { Kind, parseJson } from "#kernel";
import { addEpic } from "../add-epic.js";
import {
  type Action,
  answerEpic,
  approveEpic,
  cancelEpic,
  findRefusal,
  rejectEpic,
  requeueEpic,
  tellEpic,
} from "../epic-actions.js";
import { HttpError } from "./security.js";

/** A button in an epic's drawer. With a `refusal`, it is disabled. */
export interface Control {
  action: Action;
  refusal?: string;
}

/** Lists the buttons that an epic's state calls for. */
export function listControls(epic: EpicState): Control[] {
  const awaitsApproval = epic.state === "escalated" && epic.commit !== undefined;
  const decisions: Action[] = awaitsApproval ? ["approve", "reject"] : [];
  // A queued epic is about to be built anyway.
  const restarts: Action[] = epic.state === "queued" ? [] : ["unshelve", "requeue"];
  const others = (["answer", "tell", ...restarts, "cancel"] as const).filter((action) => !findRefusal(action, epic));
  return [...decisions, ...others].map((action) => ({ action, refusal: findRefusal(action, epic) }));
}

/** What a route adds to its response, if anything. */
type Reply = Promise<object> | Promise<void>;
type Route = (session: Session, body: string) => Reply;

/** A route that takes a JSON body with these fields. */
const route =
  <Shape extends z.ZodRawShape>(
    shape: Shape,
    act: (session: Session, fields: z.infer<z.ZodObject<Shape>>) => Reply,
  ): Route =>
  (session, body) => {
    const { data, error } = z.object(shape).safeParse(parseJson(body));
    if (error) throw new HttpError(400, `Send JSON with ${Object.keys(shape).join(", ")}. ${z.prettifyError(error)}`);
    return act(session, data);
  };

const text = z.string().trim();
const note = text.optional().transform((given) => given || undefined);
const digest = text.optional();
const SOURCE = "dashboard";

const toEngine =
  (type: "run_paused" | "run_resumed"): Route =>
  async (session) => {
    if (!session.engine()) throw new UsageError("No engine is running here. Start one with `forge run`.");
    session.request({ type }, SOURCE);
  };

/** What a `POST` to `/api/NAME` does. */
export const CONTROL_ROUTES: Record<Action | "add" | "pause" | "resume", Route> = {
  approve: route({ epic: text, commit: text, digest }, (session, { epic, ...shown }) =>
    approveEpic(session, SOURCE, epic, shown),
  ),
  reject: route({ epic: text, commit: text, digest, note }, (session, { epic, note, ...shown }) =>
    rejectEpic(session, SOURCE, epic, note, shown),
  ),
  unshelve: route({ epic: text, note }, (session, { epic, note }) =>
    requeueEpic(session, SOURCE, epic, { note, keep: true }),
  ),
  requeue: route({ epic: text, note }, (session, { epic, note }) => requeueEpic(session, SOURCE, epic, { note })),
  answer: route({ epic: text, question: z.string(), digest, note: text }, (session, { epic, note, ...shown }) =>
    answerEpic(session, SOURCE, epic, note, shown),
  ),
  tell: route({ epic: text, note: text }, (session, { epic, note }) => tellEpic(session, SOURCE, epic, note)),
  cancel: route({ epic: text }, (session, { epic }) => cancelEpic(session, SOURCE, epic)),
  add: route(
    { title: text.min(1), description: note, kind: Kind.optional(), acceptance: z.array(text.min(1)).optional() },
    async (session, fields) => ({ epic: (await addEpic(session, fields)).id }),
  ),
  pause: toEngine("run_paused"),
  resume: toEngine("run_resumed"),
};
