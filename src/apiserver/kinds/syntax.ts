// The syntaxes that the table of field rules can name. Most match a function of
// k8s.io/apimachinery/pkg/util/validation/validation.go.

import { isDns1035Label, isDnsLabel, isDnsSubdomain, isLabelValue, isQualifiedName } from "../metadata/syntax.js";
import { parseIp } from "../validation/addresses.js";

interface Syntax {
  accepts(text: string): boolean;
  /** Completes "must be ...". */
  readonly description: string;
}

function isAddress(text: string): boolean {
  return parseIp(text, { leadingZeros: true }) !== undefined;
}

export const SYNTAXES = {
  dnsLabel: {
    accepts: isDnsLabel,
    description: "a DNS label: at most 63 lower-case letters, digits and inner hyphens",
  },
  serviceName: {
    accepts: isDns1035Label,
    description: "a DNS label that starts with a letter: at most 63 lower-case letters, digits and inner hyphens",
  },
  dnsSubdomain: {
    accepts: isDnsSubdomain,
    description: "a DNS subdomain: at most 253 lower-case letters, digits, inner hyphens and dots",
  },
  pathSegment: {
    accepts: (text) => !/^\.\.?$|[/%]/.test(text),
    description: 'a name other than "." and "..", without "/" or "%"',
  },
  qualifiedName: {
    accepts: isQualifiedName,
    description: 'a name of at most 63 letters, digits and inner "-", "_" or ".", after an optional DNS prefix and "/"',
  },
  annotationKey: {
    accepts: (text) => isQualifiedName(text.toLowerCase()),
    description: 'a name of at most 63 letters, digits and inner "-", "_" or ".", after an optional DNS prefix and "/"',
  },
  labelValue: {
    accepts: isLabelValue,
    description: 'a label value: at most 63 letters, digits and inner "-", "_" or "."',
  },
  configKey: {
    accepts: (text) => /^(?!\.$|\.\.)[\w.-]{1,253}$/.test(text),
    description: 'a file name of at most 253 letters, digits, "-", "_" or "."',
  },
  portName: {
    accepts: (text) => text.length <= 15 && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(text) && /[a-z]/.test(text),
    description:
      "a port name: at most 15 lower-case letters, digits and single inner hyphens, with a letter among them",
  },
  address: { accepts: isAddress, description: "an IP address" },
  cidr: {
    accepts(text) {
      const [, address = "", bits] = /^(.*)\/(\d+)$/.exec(text) ?? [];
      return isAddress(address) && Number(bits) <= (address.includes(":") ? 128 : 32);
    },
    description: "a CIDR range, such as 10.0.0.0/8",
  },
} satisfies Record<string, Syntax>;

export type SyntaxName = keyof typeof SYNTAXES;
