import type { DetectApp } from "forge-agent/kit";

const detectApp: DetectApp = (read) => {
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
};

export default detectApp;
