// Preloaded into a measured process: writes its peak resident size, in kilobytes, to descriptor 3.
process.on("exit", () => require("node:fs").writeSync(3, String(process.resourceUsage().maxRSS)));
