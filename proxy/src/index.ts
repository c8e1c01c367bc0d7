export type { Limits, ProxyConfig } from './config.ts';
export { Proxy } from './proxy.ts';
