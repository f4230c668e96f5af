// The service serves its own copy of the library at this address.
export * from "marked";
