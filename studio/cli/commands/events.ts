import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, countOption, textOption } from "../call.js";
import { sanitizeLine } from "../terminal.js";

const FIELDS_SHOWN = 160;

export async function run(call: Call): Promise<void> {
  const { forge } = await call.open();
  void forge.repository;
  const epic = textOption(call, "epic");
  let after = countOption(call, "after") ?? 0;
  do {
    for (const event of forge.journal.events({ after, epic })) {
      const { seq, time, type, epic, subtask, ...fields } = event;
      const scope = [epic, subtask].filter(Boolean).join("/");
      call.printStyled(
        event,
        call.options.json
          ? ""
          : sanitizeLine(`${seq} ${time} ${scope} ${type} ${JSON.stringify(fields).slice(0, FIELDS_SHOWN)}`),
      );
      after = seq;
      if (process.stdout.writableNeedDrain) await once(process.stdout, "drain").catch(() => {});
      if (call.signal.aborted) return;
    }
    if (call.options.follow) await sleep(200);
  } while (call.options.follow && !call.signal.aborted);
}
