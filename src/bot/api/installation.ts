import { z } from "zod";
import { route } from "./route.ts";

export const installationSchema = z.object({
  missing: z.array(z.string()).readonly().describe("What is not set up yet, in sentences."),
  repositories: z.array(z.string()).describe("The allow-list."),
});

const installation = route({
  method: "GET",
  path: "/api/installation",
  summary: "Tell what is set up",
  response: installationSchema,
  handle: async (_input, { missing, repositories }) => ({
    missing,
    repositories: repositories.map(({ name }) => name),
  }),
});

export const installationRoutes = [installation];
