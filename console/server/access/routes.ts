import { z } from 'zod';
import { defineRoute, json, jsonBody } from '../http/route.ts';
import { changeList, consoleUser, readList, sessionInfo, tokenLogin } from './schemas.ts';

const tags = ['Access'];

export const getSession = defineRoute({
  method: 'get',
  path: '/session',
  permission: 'public',
  tags,
  summary: 'Who is calling, and how to log in',
  responses: { 200: json('The caller', sessionInfo) },
});

export const listChanges = defineRoute({
  method: 'get',
  path: '/changes',
  permission: 'view',
  tags,
  summary: 'Who changed what',
  responses: { 200: json('The last 1,000 changes, newest first', changeList) },
});

// Only admins may list reads, because a filter may hold a private value.
export const listReads = defineRoute({
  method: 'get',
  path: '/reads',
  permission: 'administer',
  changeLog: false,
  tags,
  summary: 'Who read which records',
  responses: { 200: json('The last 1,000 reads, newest first', readList) },
});

// The routes under /auth are only for browsers, so the OpenAPI document leaves them out.

export const logInWithToken = defineRoute({
  method: 'post',
  path: '/auth/token',
  permission: 'public',
  request: { body: jsonBody(tokenLogin) },
  responses: { 200: json('Who is now logged in', consoleUser) },
});

export const logOut = defineRoute({
  method: 'post',
  path: '/auth/logout',
  permission: 'public',
  responses: { 200: json('The session has ended', z.object({})) },
});

export const beginOidcLogin = defineRoute({
  method: 'get',
  path: '/auth/login',
  permission: 'public',
  request: { query: z.object({ next: z.string().optional() }) },
  responses: { 302: { description: 'To the identity provider' } },
});

export const finishOidcLogin = defineRoute({
  method: 'get',
  path: '/auth/callback',
  permission: 'public',
  responses: { 302: { description: 'To the page that the login began at' } },
});
