import { createHash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { domainToASCII } from "node:url";
import { UsageError } from "forge-agent";

const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** Returns the name in ASCII form, and rejects anything else, because it goes into an nginx config. */
export function parseDomain(given: string): string {
  const domain = /^[\p{L}\p{M}\p{N}.-]+$/u.test(given) ? domainToASCII(given) : "";
  const labels = domain.split(".");
  const isName = labels.length > 1 && labels.every((label) => LABEL.test(label)) && !/^\d+$/.test(labels.at(-1) ?? "");
  if (isName && domain.length <= 253) return domain;
  throw new UsageError(
    `--domain is ${JSON.stringify(given)}, which is not a domain name. Give one such as app.example.com.`,
  );
}

export interface NginxSite {
  domain: string;
  file: string;
  isPublic: boolean;
}

/** It starts with a dot, so that nginx's `include sites-enabled/*` passes it over. */
export function passwordFilePath({ file }: NginxSite): string {
  if (/[$"\\\p{Cc}]/u.test(file))
    throw new UsageError(`nginx can't use the path ${JSON.stringify(file)}. Give --site one without $, " or \\.`);
  return join(dirname(file), `.${basename(file)}.htpasswd`);
}

function renderSite(site: NginxSite, port: number): string {
  const auth = `    auth_basic "${site.domain}";\n    auth_basic_user_file "${passwordFilePath(site)}";\n`;
  return `server {
    listen 80;
    server_name ${site.domain};
${site.isPublic ? "" : auth}
    location / {
        proxy_pass http://127.0.0.1:${port};
        proxy_http_version 1.1;
        proxy_set_header Host $host;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection $http_connection;
        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        proxy_set_header X-Forwarded-Proto $scheme;
    }
}
`;
}

/** An existing file is kept, because the user or certbot may have edited it. A new password is returned only once. */
export async function writeSite(site: NginxSite, port: number): Promise<{ differs: boolean; password?: string }> {
  const text = renderSite(site, port);
  if (existsSync(site.file)) return { differs: (await readFile(site.file, "utf8")) !== text };
  await mkdir(dirname(site.file), { recursive: true });
  const password =
    site.isPublic || existsSync(passwordFilePath(site)) ? undefined : randomBytes(18).toString("base64url");
  if (password) {
    // A fast hash is enough for 144 random bits, and nginx reads this one on every system.
    const salt = randomBytes(8);
    const hashed = Buffer.concat([createHash("sha1").update(password).update(salt).digest(), salt]);
    await writeFile(passwordFilePath(site), `forge:{SSHA}${hashed.toString("base64")}\n`);
  }
  await writeFile(site.file, text);
  return { differs: false, password };
}
