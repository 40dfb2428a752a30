import type { DetectApp } from "forge-agent/kit";
import { z } from "zod";
import { parseJson } from "#kit";

const Package = z.object({ scripts: z.record(z.string(), z.string()).default({}) }).catch({ scripts: {} });

/** Servers that read neither HOST nor PORT. */
const FLAGS = new Map([
  ["vite", '--host "$HOST" --port "$PORT" --strictPort'],
  ["astro", '--host "$HOST" --port "$PORT"'],
  ["ng", '--host "$HOST" --port "$PORT"'],
  ["next", '--hostname "$HOST" --port "$PORT"'],
]);

const detectApp: DetectApp = (read) => {
  const { scripts } = Package.parse(parseJson(read("package.json")));
  // `dev` comes first, because `start` often wants a build.
  const script = ["dev", "start", "serve"].find((name) => scripts[name]);
  if (!script) return undefined;
  const server = scripts[script]?.split("&&").at(-1)?.trim().split(/\s+/)[0] ?? "";
  const flags = FLAGS.get(server);
  return flags
    ? { name: server, command: `npm run ${script} -- ${flags}`, isDeclared: true }
    : { name: "node", command: `npm run ${script}`, isDeclared: true };
};

export default detectApp;
