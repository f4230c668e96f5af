import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { FastifyRequest } from "fastify";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openNats } from "../../src/bus/connection.ts";
import { FILES, SOURCE } from "../agents/coder/bench.ts";
import { type Installation, install } from "../e2e/installation.ts";
import { startBitbucketDc } from "../standins/bitbucket-dc/index.ts";
import { startCollector } from "../standins/collector.ts";
import { startGitHub } from "../standins/github/index.ts";
import { coderTurn, isCoder, type ModelRequest } from "../standins/model.ts";
import { git, initRepo } from "../support/git.ts";
import { startNats } from "../support/nats.ts";
import { execute, startPostgres } from "../support/postgres.ts";
import { sandboxWorks } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";
import { commandsBelow, credentialSearch, filesBelow, pathsBelow } from "./credential-search.ts";

const postgres = process.platform === "linux" ? await startPostgres() : undefined;
afterAll(() => postgres?.stop());

const random = () => randomBytes(12).toString("hex");
const PROJECTS = ["QUOTE", "CHECK", "PULL", "PUSH", "MODEL", "JIRA"];
/** It waits until the test has looked at the processes and the files, and fails on the change. */
const CHECK = `env; touch waiting; while [ -e waiting ]; do sleep 0.02; done; grep -q Math.floor ${SOURCE}`;

describe.skipIf(!postgres)(
  "the installation's credentials, after tickets that quote them and services that echo them",
  () => {
    const temporary = scratch();
    const seen = { commands: new Set<string>(), files: new Set<string>() };
    const places: Record<string, unknown> = {};
    let site: Installation;
    let leaksIn: ReturnType<typeof credentialSearch>;

    function look() {
      for (const command of commandsBelow(site.service.process.pid ?? 0)) seen.commands.add(command);
      for (const file of filesBelow(temporary)) seen.files.add(file);
    }

    function releaseChecks() {
      const waiting = pathsBelow(temporary).filter((path) => path.endsWith("/waiting"));
      if (waiting.length > 0) look();
      for (const path of waiting) rmSync(path);
    }

    function coder(request: ModelRequest) {
      const { instructions } = request;
      if (instructions.includes("You triage"))
        return {
          verdict: "AUTOMATABLE",
          expert: "coder",
          kind: "feature",
          risk: "low",
          confidence: 1,
          reason: "Clear.",
        };
      if (instructions.includes("reviewers have commented"))
        return { answers: [{ thread: 1, action: "answered", reply: "It needs no token." }] };
      if (instructions.includes("CI has failed")) return { cause: "The agent is offline.", modifications: [] };
      if (!isCoder(request)) return { statements: [], notes: [] };
      return coderTurn(request, { path: SOURCE, old_content: "Math.floor", new_content: "Math.ceil" });
    }

    beforeAll(async () => {
      const [github, bitbucket, collector, nats] = await Promise.all([
        startGitHub({ auth: "app" }),
        startBitbucketDc(),
        startCollector(),
        startNats(scratch()),
      ]);
      const messages: string[] = [];
      const bus = (await openNats(nats.url)).nats;
      bus.subscribe("aea.>", { callback: (_, message) => void messages.push(message.string()) });
      // Markdown escapes some of these characters, and a URL others.
      const own = {
        "database password": `${random()}@/${random()}`,
        "dashboard token": `${random()}-_*${random()}`,
        "collector's key": random(),
      };
      const database = Object.assign(new URL(postgres?.url ?? ""), {
        password: encodeURIComponent(own["database password"]),
      });
      site = await install({
        forges: { github, bitbucket },
        projects: Object.fromEntries(PROJECTS.map((key) => [key, { forge: key === "PUSH" ? "bitbucket" : "github" }])),
        settings: {
          sandbox: { kind: (await sandboxWorks()) ? "bubblewrap" : "unsandboxed" },
          context: { projects: ["QUOTE"], status: "To Do" },
        },
        env: {
          ...collector.env,
          OTEL_EXPORTER_OTLP_HEADERS: `x-api-key=${own["collector's key"]}`,
          OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true",
          LOG_LEVEL: "trace",
          TMPDIR: temporary,
          NATS_URL: nats.url,
          DATABASE_URL: database.href,
          AEA_TOKEN: own["dashboard token"],
        },
      });
      rmSync(join(site.dir, ".aea-data", "database"), { recursive: true });
      const { jira, model, service } = site;
      const appKey = github.auth.settings.app?.privateKey ?? "";
      const held = {
        ...own,
        "Jira token": jira.settings.token,
        "Jira webhook secret": jira.settings.webhookSecret,
        "GitHub App key": appKey.split("\n")[5],
        "GitHub webhook secret": github.settings.webhookSecret,
        "Bitbucket token": bitbucket.settings.token,
        "Bitbucket webhook secret": bitbucket.settings.webhookSecret,
        "model key": model.env.OPENAI_API_KEY,
        "Jenkins token": site.jenkins.settings.token,
        "Slack webhook": site.slack.url.split("/").at(-1),
        "NATS password": new URL(nats.url).password,
      };
      const quoted = Object.values({ ...held, "Slack webhook": site.slack.url, "GitHub App key": appKey })
        .flatMap((value) => [value, ...["", "a", "a:"].map((before) => btoa(before + value))])
        .join(" ");

      const projects = Object.fromEntries(
        await Promise.all(
          PROJECTS.map(async (key) => {
            const files =
              key === "CHECK"
                ? { ...FILES, ".aea.yaml": `checks: {test: "${CHECK}"}\n` }
                : { ...FILES, ".aea.yaml": "checks: {}\n" };
            return [key, await site.project(key, initRepo(scratch(), files))] as const;
          }),
        ),
      );
      const file = (key: string) =>
        jira.createTicket({ key: `${key}-1`, summary: `Count the last page of ${key}`, labels: [`repo:acme/${key}`] });

      // An error page that shows another secret, and the request's own so often that any cut falls inside one.
      const echo = ({ headers }: FastifyRequest) =>
        `Refused: ${held["Jira webhook secret"]} ${`${headers.authorization},`.repeat(40)}`;
      model.standin.inject({ path: /completions/, effect: { status: 400, body: echo } });
      file("MODEL");
      await site.status("MODEL-1", "Refused:");
      model.answerWith(coder);

      const times = Number.POSITIVE_INFINITY;
      const message = (request: FastifyRequest) => ({ message: echo(request) });
      github.standin.inject({ method: "POST", path: /acme\/pull\/pulls$/, effect: { status: 422, body: message } });
      bitbucket.standin.inject({ path: /receive-pack/, times, effect: { status: 403, body: echo } });
      jira.standin.inject({ path: /issue\/JIRA-1/, times, effect: { status: 400, body: echo } });
      // Git is running while it waits for this answer.
      github.standin.inject({ path: /-pack$/, times, effect: async () => look() });
      const releasing = setInterval(releaseChecks, 50).unref();
      for (const key of ["CHECK", "PULL", "PUSH", "JIRA"]) file(key);

      const { forge, repo, open, head } = projects.QUOTE;
      const ticket = await open(1, { summary: `Count pages with ${held["Jira token"]}`, description: quoted });
      await forge.comment(repo, ticket.number, { by: "reviewer", text: `Does it need one of these? ${quoted}` });
      await ticket.said("It needs no token.");
      const build = site.jenkins.addBuild("pages", `error: could not sign in with ${quoted}`);
      await forge.reportCi(repo, head(ticket.branch), { name: "build", state: "failed", url: build });
      await ticket.said("The agent is offline.");
      await site.status("CHECK-1", "After 4 tries");
      clearInterval(releasing);
      await site.status("PULL-1", "Refused:");
      await site.status("PUSH-1", "Refused:");

      const answer = async (path: string) => (await service.request(path)).text();
      await site.eventually("a dead letter", async () => (await answer("/api/dead-letters")).includes("Refused:"));
      await site.eventually("a briefing", async () => (await answer("/api/briefings")).includes("QUOTE-1"));
      const ofJobs = PROJECTS.flatMap((key) => [`/api/jobs/${key}-1`, `/api/jobs/${key}-1/diff`]);
      const others = ["/api/jobs", "/api/dead-letters", "/api/briefings/QUOTE-1", "/api/installation", "/metrics"];
      places["API answers"] = await Promise.all([...ofJobs, ...others].map(answer));
      places["pull requests"] = await forge
        .pulls(repo)
        .then((pulls) =>
          pulls.map((pull) => ({ ...pull, comments: pull.comments.filter(({ author }) => author === "aea") })),
        );
      places.commits = git(forge.gitDir(repo), "log", "--all", "--patch");
      await site.close();
      await bus.close();
      await Promise.all([nats.stop(), collector.close()]);

      const tables = await execute(database.href, "select tablename from pg_tables where schemaname = 'public'");
      const rowsOf = async ({ tablename }) => (await execute(database.href, `select * from "${tablename}"`)).rows;
      Object.assign(places, {
        prompts: model.requests.map(({ body }) => body),
        log: service.output,
        traces: collector.spans,
        "Jira comments": PROJECTS.map((key) => jira.view(`${key}-1`).comments),
        "Jira attachments": jira.attachments("CHECK-1").map(({ bytes }) => Buffer.from(bytes).toString()),
        "Slack messages": site.slack.messages,
        database: await Promise.all(tables.rows.map(rowsOf)),
        "bus messages": messages,
        "process list": [...seen.commands],
        workspaces: [...seen.files],
        "data folder": filesBelow(join(site.dir, ".aea-data")),
      });
      const granted = [...github.auth.tokens.keys()].map((token, index) => [`GitHub App token ${index}`, token]);
      leaksIn = credentialSearch({ ...held, ...Object.fromEntries(granted) });
      expect(leaksIn(quoted).toSorted()).toEqual(Object.keys(held).toSorted());
    }, 200_000);

    // The second column shows that the place was really looked at.
    it.each([
      ["prompts", "could not sign in with [secret]"],
      ["log", "Refused:"],
      ["traces", "Does it need one of these? [secret]"],
      ["Jira comments", "Refused:"],
      ["Jira attachments", "Math.ceil"],
      ["pull requests", "QUOTE-1"],
      ["commits", "Math.ceil"],
      ["Slack messages", "PULL-1 failed"],
      ["API answers", "Refused:"],
      ["database", "Count pages with [secret]"],
      ["bus messages", "QUOTE-1"],
      ["process list", "git-remote-http"],
      ["process list", "touch waiting"],
      ["workspaces", "Math.ceil"],
      ["data folder", "mirrors"],
    ])("are not in the %s", (place, proof) => {
      expect(leaksIn(places[place])).toEqual([]);
      expect(JSON.stringify(places[place]).includes(proof), `"${proof}" is there`).toBe(true);
    });

    it("are not in the environment of a repository's commands, even before its output is scrubbed", () => {
      const shown = site.model.requests.filter(({ last }) => last.includes("CI=true"));
      expect(shown).not.toEqual([]);
      expect(shown.filter(({ last }) => last.includes("[secret]"))).toEqual([]);
    });
  },
);
