import { type App, allLanguages, type DetectApp } from "#syntax";

const fromProcfile: DetectApp = (read) => {
  const command = read("Procfile")?.match(/^web:(.*)$/m)?.[1];
  return command ? { name: "Procfile", command: command.trim(), isDeclared: true } : undefined;
};

const staticSite: DetectApp = (read) => {
  const folder = [".", "public", "docs"].find((one) => read(`${one}/index.html`) !== undefined);
  return folder ? { name: "static", command: `node "$FORGE_STATIC_SERVER" ${folder}` } : undefined;
};

/** Finds how to start a project's app: by a command that the project declares, or else by the first guess. */
export async function detectApp(read: Parameters<DetectApp>[0]): Promise<App | undefined> {
  const modules = allLanguages().flatMap(({ app }) => app ?? []);
  const ofLanguages: DetectApp[] = await Promise.all(modules.map(async (url) => (await import(url)).default));
  const apps = [fromProcfile, ...ofLanguages, staticSite].flatMap((detect) => detect(read) ?? []);
  return apps.find(({ isDeclared }) => isDeclared) ?? apps[0];
}
