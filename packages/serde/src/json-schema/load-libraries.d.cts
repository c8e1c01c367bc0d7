export function loadRegexpp(): typeof import('@eslint-community/regexpp');
export function loadMetaschemas(): { $id?: string; id?: string }[];
