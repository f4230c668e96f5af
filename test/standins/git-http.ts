import { execa } from "execa";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { GIT_ENV, type HostedRepositories } from "./hosted-repositories.ts";

export interface Push {
  repo: string;
  branch: string;
  /** Absent for a new branch. */
  before?: string;
  after: string;
}

export interface GitService {
  repositories: HostedRepositories;
  /** What stands before `/OWNER/NAME.git`, such as `/scm`. */
  prefix?: string;
  /** Given the `Authorization` header. False answers 401. */
  authorise(authorization: string | undefined, repo: string, access: "read" | "write"): boolean;
  /** Called for each branch that moved, before the client hears that its push is done. */
  onPush?(push: Push): unknown;
}

/** The user and password of a Basic `Authorization` header. */
export function basicCredentials(authorization: string | undefined) {
  const encoded = authorization?.match(/^Basic (.+)$/i)?.[1] ?? "";
  const [user = "", ...rest] = Buffer.from(encoded, "base64").toString().split(":");
  return { user, password: rest.join(":") };
}

/** Serves `PREFIX/OWNER/NAME.git` through the real `git http-backend`. */
export function serveGit(app: FastifyInstance, { repositories, prefix = "", authorise, onPush }: GitService) {
  app.addContentTypeParser(/^application\/x-git-/, { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  for (const endpoint of ["info/refs", "git-upload-pack", "git-receive-pack"]) {
    app.route<{ Params: { owner: string; name: string } }>({
      method: endpoint === "info/refs" ? "GET" : "POST",
      url: `${prefix}/:owner/:name/${endpoint}`,
      async handler(request, reply) {
        const repo = `${request.params.owner}/${request.params.name.replace(/\.git$/, "")}`;
        const access = request.url.endsWith("git-receive-pack") ? "write" : "read";
        if (!authorise(request.headers.authorization, repo, access)) {
          return reply.code(401).header("www-authenticate", 'Basic realm="git"').send("Authentication failed");
        }
        const before = endpoint === "git-receive-pack" ? await repositories.branches(repo) : undefined;
        const { status = "200", body, ...headers } = await backend(request, repositories.gitDir(repo), endpoint);
        for (const [branch, after] of before ? await repositories.branches(repo) : []) {
          if (before?.get(branch) !== after) await onPush?.({ repo, branch, before: before?.get(branch), after });
        }
        return reply.code(Number.parseInt(status, 10)).headers(headers).send(body);
      },
    });
  }
}

async function backend(request: FastifyRequest, gitDir: string, endpoint: string) {
  const { stdout } = await execa("git", ["http-backend"], {
    input: (request.body as Buffer | undefined) ?? "",
    encoding: "buffer",
    stripFinalNewline: false,
    reject: false,
    env: {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: gitDir,
      GIT_HTTP_EXPORT_ALL: "1",
      // The backend takes pushes only from a named user.
      REMOTE_USER: "client",
      PATH_INFO: `/${endpoint}`,
      REQUEST_METHOD: request.method,
      QUERY_STRING: request.url.split("?")[1] ?? "",
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      HTTP_GIT_PROTOCOL: request.headers["git-protocol"] as string | undefined,
    },
  });
  const output = Buffer.from(stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const headers = new Map(
    lines.map((line) => line.split(": ")).map(([name = "", value]) => [name.toLowerCase(), value]),
  );
  return {
    status: headers.get("status"),
    "content-type": headers.get("content-type") ?? "text/plain",
    body: output.subarray(end + 4),
  };
}
