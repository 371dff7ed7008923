/** A password may hold `/` or `@`. A port before a path is no password. */
const LOGIN = /(?<=:\/\/)(?:[^/\s:]*:(?!\d+\/)\S*|[^/\s]*)@/g;
/** Kustomize takes an address without a scheme too. */
const BARE_LOGIN = /^[^/\s:]+:[^/\s]+@/;
const QUERY = /\?(?<=:\/\/[^\s?]*\?)[^\s'"]+/g;
/** What git and Kustomize addresses say of the revision. Any other parameter may be a token or a signature. */
const PUBLIC_PARAMETER = /^(?:ref|version|path|timeout|submodules)=/;

/** A text in which no URL has a login or a token. */
export function withoutCredentials(text: string): string {
  return text.replace(LOGIN, "").replace(BARE_LOGIN, "").replace(QUERY, maskedQuery);
}

function maskedQuery(query: string): string {
  const parameters = query.slice(1).split("&");
  return `?${parameters.map((parameter) => (PUBLIC_PARAMETER.test(parameter) ? parameter : "***")).join("&")}`;
}
