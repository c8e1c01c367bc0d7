export function loadProtobufjs(): typeof import('protobufjs');
export function loadReflectionFiles(): { json: import('protobufjs').INamespace; syntax: string }[];
