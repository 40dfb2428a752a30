import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import type { Following } from "../follow/context.js";

// Held-out tests must outlive the clone that wrote them, to be run on the merged commit. But a worker may be able to
// read a public remote. So until the merge they travel encrypted with the host's token, which no worker has.

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const deriveKey = (token: string): Buffer => Buffer.from(hkdfSync("sha256", token, "", "forge held-out tests", 32));

export async function sealHeldOut({ forge, host }: Following, blob?: string): Promise<string | undefined> {
  if (!blob || !host.token) return undefined;
  const { stdout: tests } = await forge.repository.tryGit(["cat-file", "blob", blob]);
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, deriveKey(host.token), nonce);
  return Buffer.concat([nonce, cipher.update(tests), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** Puts the tests back in git. It does nothing if the token has changed, and the receipt then lists them as not checked. */
export async function unsealHeldOut({ forge, host }: Following, sealed?: string): Promise<void> {
  const input = sealed && host.token && decrypt(Buffer.from(sealed, "base64"), host.token);
  if (input) await forge.repository.git(["hash-object", "-w", "--stdin"], { input });
}

function decrypt(bytes: Buffer, token: string): Buffer | undefined {
  try {
    const decipher = createDecipheriv(CIPHER, deriveKey(token), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}
