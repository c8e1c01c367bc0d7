// Most runs meet no Protobuf. In a bundle, only require() can load a library late and at once.
exports.loadProtobufjs = () => require('protobufjs');
