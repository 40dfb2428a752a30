import { KeyObject, randomUUID } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import type { Extension } from "@peculiar/x509";
import type { Environment } from "forge-agent";
import { readTextOrEmpty } from "#kit";
import { LOCALHOST } from "./hosts.js";

/** The variables in which tools look for the certificates to trust. */
export const CERTIFICATE_VARIABLES = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS",
  "GIT_SSL_CAINFO",
];
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
const DAY_MS = 86_400_000;

const certificatesIn = (text: string): string[] =>
  text.match(/-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----/g) ?? [];

/** All that the user's tools trust, as PEM. `files` are those that their settings name. */
export function readTrustedCertificates(env: Environment, files: Iterable<string>): string {
  const named = [...SYSTEM_BUNDLES, ...CERTIFICATE_VARIABLES.map((name) => env[name]), ...files];
  const all = [...rootCertificates, ...[...new Set(named)].flatMap((file) => certificatesIn(readTextOrEmpty(file)))];
  return `${[...new Set(all)].join("\n")}\n`;
}

/** Lets Forge answer for a private registry. Only sandboxes trust it, and its key never leaves this process. */
export interface Authority {
  certificate: string;
  contextFor(host: string): Promise<SecureContext>;
}

export async function createAuthority(): Promise<Authority> {
  const x509 = await import("@peculiar/x509");
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const rootKeys = await crypto.subtle.generateKey(algorithm, false, ["sign", "verify"]);
  const issuer = `CN=Forge sandbox ${randomUUID()}`;
  const sign = async (subject: string, publicKey: typeof rootKeys.publicKey, extensions: Extension[]) => {
    const certificate = await x509.X509CertificateGenerator.create({
      subject,
      issuer,
      publicKey,
      signingKey: rootKeys.privateKey,
      signingAlgorithm: algorithm,
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + 365 * DAY_MS),
      // Python refuses a certificate without these identifiers.
      extensions: [
        ...extensions,
        await x509.SubjectKeyIdentifierExtension.create(publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(rootKeys.publicKey),
      ],
    });
    return certificate.toString("pem");
  };
  const root = await sign(issuer, rootKeys.publicKey, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
  ]);
  const issue = async (host: string) => {
    const keys = await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
    const names = host === LOCALHOST ? [host, "127.0.0.1"] : [host];
    const cert = await sign("CN=Forge registry", keys.publicKey, [
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(
        names.map((value) => ({ type: isIP(value) ? ("ip" as const) : ("dns" as const), value })),
      ),
    ]);
    return createSecureContext({ cert, key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }) });
  };
  const contexts = new Map<string, Promise<SecureContext>>();
  return {
    certificate: root,
    contextFor(host) {
      const context = contexts.get(host) ?? issue(host);
      contexts.set(host, context);
      return context;
    },
  };
}
