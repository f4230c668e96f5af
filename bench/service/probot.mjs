// The least that a Probot server does with a webhook: it checks the signature, parses the body and calls a handler.
import { Probot, Server } from "probot";

const server = new Server({
  host: "127.0.0.1",
  port: Number(process.env.PORT),
  webhookPath: "/",
  Probot: Probot.defaults({ githubToken: "unused", secret: process.env.SECRET, logLevel: "silent" }),
});
await server.load((app) => app.on("pull_request", () => {}));
await server.start();
