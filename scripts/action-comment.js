// Keeps one comment of a pull request up to date: node action-comment.js NAME FILE
import { readFileSync } from "node:fs";

const PAGE_SIZE = 100;
const TIMEOUT_MS = 30_000;
const { GITHUB_API_URL, GITHUB_REPOSITORY, KUBEDELTA_PULL_REQUEST, KUBEDELTA_TOKEN } = process.env;
const issues = `/repos/${GITHUB_REPOSITORY}/issues`;

function send(method, path, body) {
  return fetch(GITHUB_API_URL + path, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${KUBEDELTA_TOKEN}`,
      "content-type": "application/json",
    },
    body: body && JSON.stringify(body),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

async function call(method, path, body) {
  const response = await send(method, path, body);
  if (!response.ok) throw new Error(`${method} ${path} gave HTTP ${response.status}`);
  return response.json();
}

/** A workflow's or an app's token has no user, and writes as a bot. */
async function ownLogin() {
  const response = await send("GET", "/user");
  return response.ok ? (await response.json()).login : undefined;
}

/** Anyone can start a comment with the marker, so its author counts too. */
async function findComment(marker) {
  const login = await ownLogin();
  const isOwn = ({ user }) => (login === undefined ? user?.type === "Bot" : user?.login === login);
  for (let page = 1; ; page++) {
    const comments = await call(
      "GET",
      `${issues}/${KUBEDELTA_PULL_REQUEST}/comments?per_page=${PAGE_SIZE}&page=${page}`,
    );
    const own = comments.find((comment) => isOwn(comment) && comment.body?.startsWith(marker));
    if (own || comments.length < PAGE_SIZE) return own;
  }
}

async function keepComment(name, file) {
  const marker = `<!-- kubedelta comment ${encodeURIComponent(name)} -->\n`;
  const body = marker + readFileSync(file, "utf8");
  const comment = await findComment(marker);
  if (!comment) await call("POST", `${issues}/${KUBEDELTA_PULL_REQUEST}/comments`, { body });
  else if (comment.body !== body) await call("PATCH", `${issues}/comments/${comment.id}`, { body });
}

try {
  await keepComment(process.argv[2], process.argv[3]);
} catch (error) {
  // A fork's token cannot write, and that must not hide the verdict, which the job's summary also has.
  console.log(
    `::warning::The pull request's comment was not updated: ${error.message}. It takes pull-requests: write, which a fork does not get.`,
  );
}
