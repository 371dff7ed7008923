import type { CrdRule, SchemaRule, VersionRule } from "../claim.js";
import { conversion } from "./crd/conversion.js";
import { names } from "./crd/names.js";
import { refusal } from "./crd/refusal.js";
import { storage } from "./crd/storage.js";
import { versions } from "./crd/versions.js";
import { celRules } from "./schema/cel.js";
import { constraints } from "./schema/constraints.js";
import { defaults } from "./schema/defaults.js";
import { description } from "./schema/description.js";
import { embeddedResource } from "./schema/embedded-resource.js";
import { enumGrowth } from "./schema/enum-growth.js";
import { fields } from "./schema/fields.js";
import { format } from "./schema/format.js";
import { mergeType } from "./schema/merge-type.js";
import { nullable } from "./schema/nullable.js";
import { required } from "./schema/required.js";
import { type } from "./schema/type.js";
import { deprecation } from "./version/deprecation.js";
import { printerColumns } from "./version/printer-columns.js";
import { scale } from "./version/scale.js";
import { selectableFields } from "./version/selectable-fields.js";
import { statusSubresource } from "./version/status-subresource.js";

export const CRD_RULES: readonly CrdRule[] = [refusal, names, conversion, versions, storage];

export const VERSION_RULES: readonly VersionRule[] = [
  deprecation,
  statusSubresource,
  scale,
  selectableFields,
  printerColumns,
];

export const TEXT_RULES: readonly SchemaRule[] = [description];

/** Once no value fits both types, the type is the one cause, and the other rules have nothing to add. */
export const RULES_FOR_UNLIKE_NODES: readonly SchemaRule[] = [type, ...TEXT_RULES];

export const RULES_FOR_LIKE_NODES: readonly SchemaRule[] = [
  ...RULES_FOR_UNLIKE_NODES,
  fields,
  embeddedResource,
  required,
  defaults,
  nullable,
  constraints,
  enumGrowth,
  format,
  mergeType,
  celRules,
];
