export function loadProtobufjs(): typeof import('protobufjs');
