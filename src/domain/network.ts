/** How this installation reaches other servers, for HTTP and git alike. */
export interface Network {
  readonly httpProxy?: string;
  readonly httpsProxy?: string;
  /** Hosts that are reached directly, separated by commas. */
  readonly noProxy?: string;
  /** A PEM file of authorities to trust besides the usual ones. */
  readonly caFile?: string;
}

/** An address from the settings, ready for a path to follow it. */
export function withoutEndSlash(address: string): string {
  return address.replace(/\/+$/, "");
}

/** The value of an `Authorization` header. */
export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}
