// Matches ValidateResourceClaim, ValidateDeviceClass and ValidateResourceSlice in
// k8s.io/kubernetes/pkg/apis/resource/validation.

import { checkExactlyOne, checkUnique, requireField } from "./checks.js";
import type { Field } from "./field.js";
import type { RulesByKind } from "./rules.js";

export const DEVICE_RULES: RulesByKind = {
  "ResourceClaim.resource.k8s.io": { validate: (claim) => checkDeviceClaim(claim.at("spec", "devices")) },
  "ResourceClaimTemplate.resource.k8s.io": {
    validate: (object) => checkDeviceClaim(object.at("spec", "spec", "devices")),
  },
  "DeviceClass.resource.k8s.io": {
    validate(deviceClass) {
      for (const selector of deviceClass.at("spec", "selectors").children) requireField(selector.at("cel"));
      for (const config of deviceClass.at("spec", "config").children) requireField(config.at("opaque"));
    },
  },
  "ResourceSlice.resource.k8s.io": {
    validate(slice) {
      const devices = slice.at("spec", "devices").children;
      checkUnique(devices, "name");
      for (const attribute of devices.flatMap((device) => device.at("attributes").children)) {
        if (attribute.children.length !== 1) attribute.refuse("must have exactly one value");
      }
    },
  },
};

function checkDeviceClaim(devices: Field): void {
  const requests = devices.at("requests").children;
  checkUnique(requests, "name");
  for (const request of requests) checkExactlyOne(request, ["exactly", "firstAvailable"]);
  for (const user of [...devices.at("constraints").children, ...devices.at("config").children]) {
    for (const reference of user.at("requests").children) {
      const [name] = reference.text.split("/");
      if (!requests.some((request) => request.at("name").text === name)) {
        reference.refuse("names no request of the claim");
      }
    }
  }
}
