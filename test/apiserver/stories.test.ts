import { describe, it } from "vitest";
import { SCHEMA_STORIES } from "./custom/stories.js";
import { KIND_STORIES } from "./kinds/stories.js";
import { MERGE_STORIES } from "./merge/stories.js";
import { PATCH_STORIES } from "./patch/stories.js";
import { inTheModel } from "./stories.js";

describe("server-side apply", () => {
  it.each(Object.entries(MERGE_STORIES))("%s", (_, story) => story(inTheModel()));
});

describe("client-side apply", () => {
  it.each(Object.entries(PATCH_STORIES))("%s", (_, story) => story(inTheModel()));
});

describe("the schema of a custom resource", () => {
  it.each(Object.entries(SCHEMA_STORIES))("%s", (_, story) => story(inTheModel()));
});

describe("the rules of a kind", () => {
  it.each(Object.entries(KIND_STORIES))("%s", (_, story) => story(inTheModel()));
});
