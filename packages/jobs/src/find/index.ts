export * from './request.ts';
export * from './schemas.ts';
