import { until } from "../../support/until.ts";
import type { GiteaServer } from "./server.ts";

/** Plays an Actions runner: takes the repository's next job, and fails it with these lines of log. */
export async function failNextJob(server: GiteaServer, repo: string, log: string[]) {
  async function call<T>(method: string, body: object, headers = {}): Promise<T> {
    const response = await fetch(`${server.url}/api/actions/runner.v1.RunnerService/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method}: ${await response.text()}`);
    return response.json() as T;
  }

  const { token } = await server.api<{ token: string }>(
    "admin",
    "POST",
    `/repos/${repo}/actions/runners/registration-token`,
  );
  const { runner } = await call<{ runner: Record<string, string> }>("Register", {
    name: "test",
    token,
    labels: ["test"],
  });
  const identity = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
  const { id } = await until(
    "a job",
    async () => (await call<{ task?: { id: string } }>("FetchTask", {}, identity)).task,
  );
  const time = new Date().toISOString();
  await call("UpdateLog", { taskId: id, rows: log.map((content) => ({ time, content })), noMore: true }, identity);
  await call("UpdateTask", { state: { id, result: "RESULT_FAILURE", stoppedAt: time } }, identity);
}
