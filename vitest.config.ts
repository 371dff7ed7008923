import { defineConfig } from "vitest/config";
import { SlowFirst } from "./test/support/sequencer.js";

/** These replace a module, which only works in a process of their own. */
const MOCKING = [
  "test/serve/heal-healer.test.ts",
  "test/consequences/privilege.live.test.ts",
  "test/status/wait.test.ts",
];

const shared = {
  setupFiles: ["test/support/each-file.ts"],
  // Kubernetes' programs are short-lived here, and spend less time collecting garbage when they may use more memory.
  env: { GOGC: "400" },
  // Transforming the source again would take longer than most single files do.
  experimental: { fsModuleCache: true },
  testTimeout: 120_000,
  hookTimeout: 180_000,
};

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.ts"],
    // Each live file starts a control plane of its own.
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    projects: [
      // Loading the source once for each file would take minutes.
      { test: { ...shared, name: "all", include: ["test/**/*.test.ts"], exclude: MOCKING, isolate: false } },
      { test: { ...shared, name: "mocking", include: MOCKING } },
    ],
  },
});
