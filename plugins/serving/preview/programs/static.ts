// Serves a folder of static files, except dotfiles and links that point outside it.
import { readFile, realpath, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, relative } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const root = await realpath(process.argv[2] ?? ".");

createServer(async (request, response) => {
  try {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const asked = join(root, decodeURIComponent(pathname), pathname.endsWith("/") ? "index.html" : "");
    const file = await realpath(asked);
    if (`/${relative(root, file)}`.includes("/.")) throw new Error("Not served");
    if ((await stat(file)).isDirectory())
      return response.writeHead(302, { location: `./${pathname.split("/").at(-1)}/` }).end();
    const body = await readFile(file);
    const type = TYPES[extname(file)];
    return response.writeHead(200, type ? { "content-type": type } : {}).end(body);
  } catch {
    return response.writeHead(404).end("Not found\n");
  }
}).listen(Number(process.env.PORT), "127.0.0.1");
