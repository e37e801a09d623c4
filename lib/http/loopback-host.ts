const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/;

/** `host` is in lower case, and may have a port. */
export const isLoopbackHost = (host: string): boolean => LOOPBACK.test(host);
