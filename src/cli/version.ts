/** Defined by the build. */
declare const KUBEDELTA_VERSION: string | undefined;

export const VERSION: string = typeof KUBEDELTA_VERSION === "string" ? KUBEDELTA_VERSION : "unbuilt";
