// Most runs meet no Protobuf. In a bundle, only require() can load a library late and at once.
exports.loadProtobufjs = () => require('protobufjs');

exports.loadReflectionFiles = () => [
  { json: require('protobufjs/google/protobuf/descriptor.json'), syntax: 'proto2' },
  { json: require('protobufjs/google/protobuf/type.json'), syntax: 'proto3' },
  { json: require('protobufjs/google/protobuf/api.json'), syntax: 'proto3' },
];
