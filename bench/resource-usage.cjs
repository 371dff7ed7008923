// Preloaded into a measured process: writes its use of memory and of the processor, as JSON, to descriptor 3.
process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));
