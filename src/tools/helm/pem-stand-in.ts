// A generated certificate or key differs with every render. What the chart asked for does not.
import { X509Certificate } from "node:crypto";

const BLOCK = /^-----BEGIN ([A-Z ]+)-----([^-]*)/;
/** A block may be indented, or quoted with its line breaks escaped. */
const LAYOUT = /\\+[nr]|\s/g;
const DAY_MS = 86_400_000;

/** What a PEM block is, without what is random in it, such as `certificate CN=a DNS:a.test 365 days`. */
export function describePem(block: string): string {
  const [, label = "", body = ""] = BLOCK.exec(block) ?? [];
  const facts = label === "CERTIFICATE" ? factsOfCertificate(body.replace(LAYOUT, "")) : [];
  return [label.toLowerCase(), ...facts].join(" ");
}

function factsOfCertificate(base64: string): string[] {
  try {
    const { subject, subjectAltName, issuer, validFrom, validTo } = new X509Certificate(Buffer.from(base64, "base64"));
    const days = Math.round((Date.parse(validTo) - Date.parse(validFrom)) / DAY_MS);
    return [subject, subjectAltName ?? "", `by ${issuer}`, `for ${days} days`].filter(Boolean);
  } catch {
    // A chart may put anything between the two lines.
    return [];
  }
}
