/** Only for what a forge truly lacks. Each is true unless given. */
export interface Abilities {
  logs?: boolean;
  rerun?: boolean;
  permissions?: boolean;
  threadedReplies?: boolean;
  resolving?: boolean;
  tellsBots?: boolean;
}
