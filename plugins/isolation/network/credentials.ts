import type { RegistryCredential } from "#shared";
import { formatHost, parseHost, type Target } from "./hosts.js";

/** Some registries serve their files from beside the path that their settings name. */
const PACKAGE_FILE = /\.(whl|whl\.metadata|tgz|crate)$|\/\d+\.\d+\.[\w.+-]+\/download$/;

const isAt = ({ url }: RegistryCredential, target: Target) => {
  const own = parseHost(url);
  return own !== undefined && formatHost(own) === formatHost(target);
};

export const credentialsAt = (all: readonly RegistryCredential[], target: Target): RegistryCredential[] =>
  all.filter((credential) => isAt(credential, target));

/**
 * The decoded path. Undefined if servers could read it differently, because it might then escape the registry's
 * folder.
 */
function unambiguousPath({ pathname }: URL): string | undefined {
  try {
    const path = decodeURIComponent(pathname);
    return /(^|\/)\.\.?(\/|$)|[\\;%]|\/\//.test(path) ? undefined : path.toLowerCase();
  } catch {
    return undefined;
  }
}

/** The headers to add to a request. Only a download gets any, so a sandbox can neither publish nor delete. */
export function headersFor(
  credentials: readonly RegistryCredential[],
  method: string,
  url: URL,
): Record<string, string> | undefined {
  const path = unambiguousPath(url);
  const isDownload = ["GET", "HEAD"].includes(method) || (method === "POST" && path?.endsWith("/git-upload-pack"));
  if (!path || !isDownload) return undefined;
  const scopes = credentials
    .filter((credential) => new URL(credential.url).protocol === url.protocol)
    .map((credential) => ({
      ...credential,
      folder: unambiguousPath(new URL(credential.url))?.replace(/\/?$/, "/") ?? "\0",
    }))
    .sort((a, b) => b.folder.length - a.folder.length);
  const isExcepted = scopes.some(({ folder, except = [] }) =>
    except.some((one) => `${path}/`.startsWith(folder + one)),
  );
  const below = scopes.find(
    ({ folder }) => `${path}/`.startsWith(folder) || path.startsWith(`${folder.slice(0, -1)}.git/`),
  );
  return isExcepted ? undefined : (below ?? (PACKAGE_FILE.test(path) ? scopes[0] : undefined))?.headers;
}
