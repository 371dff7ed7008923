// Matches IsDNS1123Label, IsDNS1123Subdomain, IsDNS1035Label, IsQualifiedName and IsValidLabelValue in
// k8s.io/apimachinery/pkg/util/validation.

const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const NAME_PART = /^[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?$/;

export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && DNS_LABEL.test(text);
}

export function isDns1035Label(text: string): boolean {
  return isDnsLabel(text) && !/^\d/.test(text);
}

/** Kubernetes limits the whole name, but not each of its labels. */
export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && text.split(".").every((label) => DNS_LABEL.test(label));
}

/** A label or annotation key: `name` or `example.com/name`. */
export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf("/");
  const name = text.slice(slash + 1);
  return name.length <= 63 && NAME_PART.test(name) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
}

export function isLabelValue(text: string): boolean {
  return text === "" || (text.length <= 63 && NAME_PART.test(text));
}
