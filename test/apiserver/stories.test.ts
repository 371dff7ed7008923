import { describe, it } from "vitest";
import { MERGE_STORIES } from "./merge/stories.js";
import { PATCH_STORIES } from "./patch/stories.js";
import { inTheModel } from "./stories.js";

describe("server-side apply", () => {
  it.each(Object.entries(MERGE_STORIES))("%s", (_, story) => story(inTheModel()));
});

describe("client-side apply", () => {
  it.each(Object.entries(PATCH_STORIES))("%s", (_, story) => story(inTheModel()));
});
