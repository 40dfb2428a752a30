import { createHash } from "node:crypto";

const MAGIC = 0xfeedfeed;
const VERSION = 2;
const TRUSTED_CERTIFICATE = 2;
const PASSWORD = "changeit";

function number(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const text = (value: string) => Buffer.concat([number(value.length, 2), Buffer.from(value)]);

/** The certificates of a PEM file as a JKS store, since Java reads no PEM. */
export function buildTrustStore(pem: string): Buffer {
  const certificates = [...pem.matchAll(/BEGIN CERTIFICATE-+([^-]+)/g)].map(([, body = ""]) =>
    Buffer.from(body, "base64"),
  );
  const entries = certificates.flatMap((certificate, index) => [
    number(TRUSTED_CERTIFICATE, 4),
    text(`${index}`),
    Buffer.alloc(8),
    text("X.509"),
    number(certificate.length, 4),
    certificate,
  ]);
  const body = Buffer.concat([number(MAGIC, 4), number(VERSION, 4), number(certificates.length, 4), ...entries]);
  // The format fixes these words.
  const checksum = createHash("sha1").update(Buffer.from(PASSWORD, "utf16le").swap16()).update("Mighty Aphrodite");
  return Buffer.concat([body, checksum.update(body).digest()]);
}
