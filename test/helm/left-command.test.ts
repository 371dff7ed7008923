import { expect, it } from "vitest";
import { syncRequestOf } from "../../src/commands/sync/request.js";
import { commandsFor } from "../../src/status/commands.js";
import { helm } from "../../src/tools/helm/tool.js";

it("prints Helm's command for a left step without a URL's login or a value of --set", () => {
  const { units } = syncRequestOf({
    chart: "https://me:hunter2@charts.example.com/web-1.0.0.tgz",
    values: ["https://me:hunter3@config.example.com/values.yaml"],
    set: ["password=hunter4"],
    release: "web",
    confirm: () => false,
  });
  const { command } = helm.sync.whyLeft("shop/web", units[0], commandsFor({}));
  expect(command).toMatch(/^helm upgrade --install web .*charts\.example\.com.* -n shop .*config\.example\.com/);
  expect(command).not.toContain("hunter");
});
