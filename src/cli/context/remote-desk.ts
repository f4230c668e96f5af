import { NotFound } from "../../bot/api/route.ts";
import { briefingSchema } from "../../domain/briefing.ts";
import {
  type ContextDesk,
  contextStatusSchema,
  foundSchema,
  lookSchema,
  pollSchema,
  standardsSchema,
} from "../../domain/context-desk.ts";
import type { ApiClient } from "../running.ts";

const BRIEFINGS = "/api/briefings";

export function remoteDesk(api: ApiClient): ContextDesk {
  const pathOf = (key: string): string => `${BRIEFINGS}/${encodeURIComponent(key)}`;
  return {
    stored: (key) =>
      api.get(briefingSchema, pathOf(key)).catch((error: unknown) => {
        if (error instanceof NotFound) return undefined;
        throw error;
      }),
    refresh: (key, occasion) => api.post(lookSchema, `${pathOf(key)}/refresh`, { occasion }),
    poll: async () => (await api.post(pollSchema, `${BRIEFINGS}/poll`)).tickets,
    status: () => api.get(contextStatusSchema, `${BRIEFINGS}/status`),
    search: (inquiry) => api.get(foundSchema, `${BRIEFINGS}/search`, inquiry),
    standards: (repository) => api.get(standardsSchema, `${BRIEFINGS}/standards`, { repository }),
  };
}
