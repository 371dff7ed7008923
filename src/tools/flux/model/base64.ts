/** One character for each byte. Empty for text that is not base64. */
export function decodedText(base64: string): string {
  try {
    return atob(base64);
  } catch {
    return "";
  }
}
