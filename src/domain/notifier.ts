/** Tells the team's chat. Both fields are plain text. */
export type Notifier = (notice: { headline: string; detail?: string; url?: string }) => Promise<void>;
