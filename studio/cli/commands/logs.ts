import { isEvent } from "forge-agent";
import { statusOf } from "../../overview.js";
import type { Call } from "../call.js";
import { narrate } from "../narration.js";
import { asLine, asText, indent, paint } from "../terminal.js";

export async function run(call: Call): Promise<void> {
  const [epic = ""] = call.args;
  const session = await call.open();
  statusOf(session, epic);
  const { journal } = session.forge;
  for (const event of journal.events({ epic })) {
    const output = isEvent(event, "attempt_built") ? journal.blobs.get(`log/${epic}/${event.id}`) : undefined;
    const told =
      narrate(event) ??
      (event.type === "tool_call"
        ? paint("dim", asLine(`  ${event.name ?? event.tool} ${event.summary ?? ""}`))
        : undefined);
    const lines = [
      output?.trim() && indent(asText(output.trimEnd()), "         | "),
      told && `${paint("dim", new Date(event.time).toTimeString().slice(0, 8))} ${told}`,
    ];
    call.show({ ...event, output }, lines.filter(Boolean).join("\n"));
  }
}
