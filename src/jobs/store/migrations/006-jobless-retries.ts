export const JOBLESS_RETRIES = ["alter table retries alter column job drop not null"];
