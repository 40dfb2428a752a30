import type { Forge } from "forge-agent";
import { counted } from "#shared";
import { formatCost } from "../../format-cost.js";

/** Returns a check for each configured model. Each reports what its calls cost, even if they failed. */
export async function modelChecks(forge: Forge, signal: AbortSignal): Promise<[string, () => Promise<string>][]> {
  if (!forge.has("models")) return [];
  // The worker's check has already reported settings that can't be read.
  const models = await forge.use("models").catch(() => undefined);
  if (!models) return [];
  const check = async (id: string) => {
    const { fault, warnings, usages } = await models.check(id, { signal, emit: forge.emit });
    const usd = usages.reduce((sum, usage) => sum + (usage.usd ?? 0), 0);
    const cost = formatCost({ usd, estimated: usages.some(({ estimated }) => estimated) });
    const spent = usages.length > 0 ? ` ${counted(usages.length, "model call")}, ${cost}.` : "";
    const text = [`${id}${fault ? `: ${fault}` : " works."}${spent}`, ...warnings].join("\n");
    if (fault) throw new Error(text);
    return text;
  };
  return models.configuredIds().map((id) => ["model", () => check(id)]);
}
