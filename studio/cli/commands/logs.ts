import { isEvent } from "forge-agent";
import { readEpicStatus } from "../../overview.js";
import type { Call } from "../call.js";
import { formatEvent } from "../format-event.js";
import { colorize, indent, sanitizeLine, sanitizeText } from "../terminal.js";

export async function run(call: Call): Promise<void> {
  const [epic = ""] = call.args;
  const session = await call.open();
  readEpicStatus(session, epic);
  const { journal } = session.forge;
  for (const event of journal.events({ epic })) {
    const output = isEvent(event, "attempt_built") ? journal.blobs.get(`log/${epic}/${event.id}`) : undefined;
    const description =
      formatEvent(event) ??
      (event.type === "tool_call"
        ? colorize("dim", sanitizeLine(`  ${event.name ?? event.tool} ${event.summary ?? ""}`))
        : undefined);
    const lines = [
      output?.trim() && indent(sanitizeText(output.trimEnd()), "         | "),
      description && `${colorize("dim", new Date(event.time).toTimeString().slice(0, 8))} ${description}`,
    ];
    call.printStyled({ ...event, output }, lines.filter(Boolean).join("\n"));
  }
}
