// Most runs meet no JSON Schema. In a bundle, only require() can load a library late and at once.
exports.loadRegexpp = () => require('@eslint-community/regexpp');

// These are the drafts' own files, which Ajv's packages carry. None of Ajv's code is loaded.
exports.loadMetaschemas = () => [
  require('ajv-draft-04/dist/refs/json-schema-draft-04.json'),
  require('ajv/dist/refs/json-schema-draft-06.json'),
  require('ajv/dist/refs/json-schema-draft-07.json'),
  require('ajv/dist/refs/json-schema-2019-09/schema.json'),
  require('ajv/dist/refs/json-schema-2020-12/schema.json'),
  require('ajv/dist/refs/json-schema-2019-09/meta/applicator.json'),
  require('ajv/dist/refs/json-schema-2019-09/meta/content.json'),
  require('ajv/dist/refs/json-schema-2019-09/meta/core.json'),
  require('ajv/dist/refs/json-schema-2019-09/meta/format.json'),
  require('ajv/dist/refs/json-schema-2019-09/meta/meta-data.json'),
  require('ajv/dist/refs/json-schema-2019-09/meta/validation.json'),
  require('ajv/dist/refs/json-schema-2020-12/meta/applicator.json'),
  require('ajv/dist/refs/json-schema-2020-12/meta/content.json'),
  require('ajv/dist/refs/json-schema-2020-12/meta/core.json'),
  require('ajv/dist/refs/json-schema-2020-12/meta/format-annotation.json'),
  require('ajv/dist/refs/json-schema-2020-12/meta/meta-data.json'),
  require('ajv/dist/refs/json-schema-2020-12/meta/unevaluated.json'),
  require('ajv/dist/refs/json-schema-2020-12/meta/validation.json'),
];
