import { fileURLToPath } from "node:url";
import { z } from "zod";
import { parseJson } from "#kernel";

export interface Stack {
  name: string;
  /** For the shell, with HOST and PORT set. */
  command: string;
}

/** Returns a file's text, or undefined if the project has no such file. */
export type Read = (path: string) => string | undefined;

const Package = z.object({ scripts: z.record(z.string(), z.string()).default({}) }).catch({ scripts: {} });

/** Servers that read neither HOST nor PORT. */
const FLAGS: Record<string, string> = {
  vite: '--host "$HOST" --port "$PORT" --strictPort',
  astro: '--host "$HOST" --port "$PORT"',
  ng: '--host "$HOST" --port "$PORT"',
  next: '--hostname "$HOST" --port "$PORT"',
};

/** One of the small programs that Forge runs inside the sandbox. */
export const programPath = (name: string): string => fileURLToPath(new URL(`./programs/${name}.js`, import.meta.url));

function node(read: Read): Stack | undefined {
  const { scripts } = Package.parse(parseJson(read("package.json")));
  // `dev` comes first, because `start` often wants a build.
  const script = ["dev", "start", "serve"].find((name) => scripts[name]);
  if (!script) return undefined;
  const server = scripts[script]?.split("&&").at(-1)?.trim().split(/\s+/)[0] ?? "";
  const flags = Object.hasOwn(FLAGS, server) ? FLAGS[server] : undefined;
  return flags
    ? { name: server, command: `npm run ${script} -- ${flags}` }
    : { name: "node", command: `npm run ${script}` };
}

function python(read: Read): Stack | undefined {
  if (read("manage.py") !== undefined) return { name: "django", command: 'python3 manage.py runserver "$HOST:$PORT"' };
  const dependencies = `${read("requirements.txt")} ${read("pyproject.toml")}`.toLowerCase();
  const entry = ["app.py", "main.py", "app/main.py", "wsgi.py", "server.py"].find((path) => read(path) !== undefined);
  if (!entry) return undefined;
  const module = entry.slice(0, -".py".length).replace("/", ".");
  const flags = '--host "$HOST" --port "$PORT"';
  if (dependencies.includes("fastapi"))
    return { name: "fastapi", command: `python3 -m uvicorn ${module}:app ${flags}` };
  if (dependencies.includes("flask"))
    return { name: "flask", command: `python3 -m flask --app ${module} run ${flags}` };
  return { name: "python", command: `python3 ${entry}` };
}

function procfile(read: Read): Stack | undefined {
  const command = read("Procfile")?.match(/^web:(.*)$/m)?.[1];
  return command ? { name: "Procfile", command: command.trim() } : undefined;
}

const byMarkerFile =
  (name: string, file: string, command: string, containing = "") =>
  (read: Read): Stack | undefined =>
    read(file)?.includes(containing) ? { name, command } : undefined;

const SPRING = 'SERVER_ADDRESS="$HOST" SERVER_PORT="$PORT"';
const STACKS = [
  procfile,
  node,
  python,
  byMarkerFile("go", "main.go", "go run ."),
  byMarkerFile("rust", "src/main.rs", "cargo run"),
  byMarkerFile("spring", "pom.xml", `${SPRING} mvn -q spring-boot:run`, "spring-boot"),
  ...["build.gradle", "build.gradle.kts"].map((file) =>
    byMarkerFile("spring", file, `${SPRING} gradle bootRun`, "org.springframework.boot"),
  ),
  ...[".", "public", "docs"].map((folder) =>
    byMarkerFile("static", `${folder}/index.html`, `node "$FORGE_STATIC_SERVER" ${folder}`),
  ),
];

export const detectStack = (read: Read): Stack | undefined => STACKS.map((detect) => detect(read)).find(Boolean);
