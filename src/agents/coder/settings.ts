import { z } from "zod";

const SENSITIVE_PATHS = [
  "**/{migrations,migrate}/**",
  "**/{auth,authn,authz,authentication,authorization,authorisation,security}/**",
  "{auth,authentication,authorization,authorisation}.*",
  "**/{billing,payment,payments}/**",
  "*.{tf,tfvars}",
];

/** `coder:` in `aea.yaml`. */
export const coderSettingsSchema = z.strictObject({
  candidates: z.int().min(1).max(8).default(1),
  approval: z
    .strictObject({
      /** The lowest rating that needs approval. */
      risk: z.enum(["low", "medium", "high", "never"]).default("high"),
      paths: z.array(z.string().min(1)).default(SENSITIVE_PATHS),
      maxFiles: z.int().min(0).default(10),
      /** Added and removed lines together. */
      maxLines: z.int().min(0).default(400),
    })
    .prefault({}),
});

export type CoderSettings = z.infer<typeof coderSettingsSchema>;
export type ApprovalRules = CoderSettings["approval"];
