import type { OpenTool } from "../tool.js";
import { pulumiRollout } from "./model/rollout.js";

export const openPulumi: OpenTool = async ({ options }) => ({ rollout: async () => pulumiRollout(options) });
