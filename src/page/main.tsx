import { options, render } from "preact";
import { parseJson } from "../object/json-text.js";
import { DATA_ID, type PageData } from "../render/html/page-data.js";
import { inertLine } from "../render/inert.js";
import { App } from "./shell/app.js";

function inertChildren(children: unknown): unknown {
  if (typeof children === "string") return inertLine(children);
  return Array.isArray(children) ? children.map(inertChildren) : children;
}

// Every element's text passes here, so that no view can forget to spell out bidi and control characters.
options.vnode = ({ props }) => {
  if (props.children) Object.assign(props, { children: inertChildren(props.children) });
};

const data = parseJson(document.getElementById(DATA_ID)?.textContent ?? "") as unknown as PageData;
render(<App {...data} />, document.body.appendChild(document.createElement("div")));
