import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const PAGE = 2;

/** A loopback stand-in for GitHub's REST API for pulls and issues, written from its documentation. Its pages are tiny. */
export async function scriptedGitHub({ issues = [] } = {}) {
  const pulls = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const send = (status, body, headers) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const paged = (items) => {
      const page = Number(url.searchParams.get("page") ?? 1);
      url.searchParams.set("page", `${page + 1}`);
      send(
        200,
        items.slice((page - 1) * PAGE, page * PAGE),
        page * PAGE < items.length ? { link: `<${url}>; rel="next"` } : {},
      );
    };
    if (request.headers.authorization !== "Bearer scripted-token") return send(401, { message: "Bad credentials" });
    const [, list, number] = url.pathname.match(/^\/repos\/acme\/app\/(pulls|issues)(?:\/(\d+))?$/) ?? [];
    if (!list) return send(404, { message: "Not Found" });
    if (list === "issues") return paged(issues);
    const head = url.searchParams.get("head");
    if (request.method === "GET")
      return paged(pulls.filter((pull) => pull.state === "open" && (!head || head === `acme:${pull.head.ref}`)));
    const body = JSON.parse(await text(request));
    if (request.method === "PATCH") return send(200, Object.assign(pulls[number - 1], body));
    if (pulls.some((pull) => pull.state === "open" && pull.head.ref === body.head))
      return send(422, { message: "Validation Failed" });
    pulls.push({
      ...body,
      state: "open",
      number: pulls.length + 1,
      html_url: `${url.origin}/pull/${pulls.length + 1}`,
      head: { ref: body.head, repo: { owner: { login: "acme" } } },
    });
    return send(201, pulls.at(-1));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    pulls,
    env: {
      GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`,
      GITHUB_REPOSITORY: "acme/app",
      GITHUB_TOKEN: "scripted-token",
    },
  };
}
