/** The everyday formats of strings. Each test takes bounded time, however long the string is. */
import { isIPv4, isIPv6 } from 'node:net';
import { CountryCodes } from 'validator/lib/isISO31661Alpha2.js';
import { CurrencyCodes } from 'validator/lib/isISO4217.js';

const MAX_EMAIL_LENGTH = 254;
const MAX_URL_LENGTH = 8192;
const MAX_IP_LENGTH = 45;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** An address as HTML's forms and protovalidate define it, but with a dot in its domain. */
const EMAIL =
  /^[\w.!#$%&'*+/=?^`{|}~-]+@([a-z\d]([a-z\d-]{0,61}[a-z\d])?\.)+[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;
/** The URL parser repairs spaces, backslashes and missing slashes, so they are refused first. */
const SCHEME_AND_HOST = /^[a-z][a-z\d+.-]*:\/\/[^\s\p{Cc}\\/?#]{1,512}([/?#][^\s\p{Cc}\\]*)?$/iu;

const COUNTRIES: ReadonlySet<string> = CountryCodes;
/** The library lacks the newest currencies, and Intl lacks the codes of funds and metals. */
const CURRENCIES = new Set([...CurrencyCodes, ...Intl.supportedValuesOf('currency')]);

const isIpv4 = (text: string): boolean => text.length <= MAX_IP_LENGTH && isIPv4(text);
/** A zone such as `%eth0` means nothing on another host. */
const isIpv6 = (text: string): boolean =>
  text.length <= MAX_IP_LENGTH && !text.includes('%') && isIPv6(text);

export const STRING_FORMATS = {
  uuid: { described: 'a UUID', test: (text: string): boolean => UUID.test(text) },
  email: {
    described: 'an email address',
    test: (text: string): boolean => text.length <= MAX_EMAIL_LENGTH && EMAIL.test(text),
  },
  url: {
    described: 'a URL with a scheme and a host',
    test: (text: string): boolean =>
      text.length <= MAX_URL_LENGTH && SCHEME_AND_HOST.test(text) && URL.parse(text) !== null,
  },
  ip: { described: 'an IP address', test: (text: string): boolean => isIpv4(text) || isIpv6(text) },
  ipv4: { described: 'an IPv4 address', test: isIpv4 },
  ipv6: { described: 'an IPv6 address', test: isIpv6 },
  currency: {
    described: 'an ISO 4217 currency code, such as USD',
    test: (text: string): boolean => CURRENCIES.has(text),
  },
  country: {
    described: 'an ISO 3166 country code, such as DE',
    test: (text: string): boolean => COUNTRIES.has(text),
  },
};

export type StringFormat = keyof typeof STRING_FORMATS;
