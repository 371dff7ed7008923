import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { whyUnreadable } from "../../system/file-errors.js";

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
  readonly expires: Date;
}

/**
 * Gives `current` itself while the files hold the same. Contents are compared, because the kubelet swaps a mounted
 * Secret by a link further up, which a watch on the files misses.
 * @throws KubedeltaError when a file is unreadable, or the two do not belong together.
 */
export function readKeyPair(certFile: string, keyFile: string, current?: KeyPair): KeyPair {
  const cert = read(certFile);
  const key = read(keyFile);
  if (current?.cert === cert && current.key === key) return current;
  try {
    const certificate = new X509Certificate(cert);
    // OpenSSL lets a key of another type than the certificate's pass.
    if (!certificate.checkPrivateKey(createPrivateKey(key))) throw new Error("the key is not this certificate's");
    createSecureContext({ cert, key });
    return { cert, key, expires: new Date(certificate.validTo) };
  } catch (error) {
    throw new KubedeltaError(
      `${certFile} and ${keyFile} are not a certificate and its key in PEM: ${messageOf(error)}`,
    );
  }
}

function read(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new KubedeltaError(`cannot read ${file}: ${whyUnreadable(error)}`);
  }
}
