/** How this installation reaches other servers, for HTTP and git alike. */
export interface Network {
  readonly httpProxy?: string;
  readonly httpsProxy?: string;
  /** Hosts that are reached directly, separated by commas. */
  readonly noProxy?: string;
  /** A PEM file of authorities to trust besides the usual ones. */
  readonly caFile?: string;
}
