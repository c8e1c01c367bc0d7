export function loadAjv(): typeof import('ajv/dist/2020.js');
export function loadRegexpp(): typeof import('@eslint-community/regexpp');
