export type { Limits, ProxyConfig } from './config.ts';
export { ProxyServer } from './proxy.ts';
