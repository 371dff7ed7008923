import { pulumiRollout } from "../../appliers/pulumi.js";
import type { OpenTool } from "../tool-support.js";

export const openPulumi: OpenTool = async ({ options }) => ({ rollout: async () => pulumiRollout(options) });
