import { beforeAll, it } from "vitest";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";
import { SCHEMA_STORIES } from "./custom/stories.js";
import { KIND_STORIES } from "./kinds/stories.js";
import { MERGE_STORIES } from "./merge/stories.js";
import { PATCH_STORIES } from "./patch/stories.js";
import { onTheServer, WIDGET_CRD } from "./stories.js";

describeLive("the stories of applies, told with kubectl on a real server", (plane) => {
  let told = 0;

  beforeAll(async () => {
    await plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", WIDGET_CRD);
    await untilCrdsServed(plane);
  });

  it.each(Object.entries({ ...MERGE_STORIES, ...PATCH_STORIES, ...SCHEMA_STORIES, ...KIND_STORIES }))(
    "%s",
    (_, story) => story(onTheServer(plane, `story-${told++}`)),
  );
});
