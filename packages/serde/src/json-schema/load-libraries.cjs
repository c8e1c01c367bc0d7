// Most runs meet no JSON Schema. In a bundle, only require() can load a library late and at once.
exports.loadAjv = () => require('ajv/dist/2020.js');
exports.loadRegexpp = () => require('@eslint-community/regexpp');
