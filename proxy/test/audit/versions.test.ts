import { apis, ApiVersions, decodeResponse, encodeResponse } from '@kafka-gatekeeper/wire';
import { expect, test } from 'vitest';
import { ConnectionTap } from '../../src/audit/connection-tap.ts';
import { offerVersions } from '../../src/protocol/versions.ts';
import { Tapped } from './tapped.ts';

test.each([
  apis.JoinGroup,
  apis.SyncGroup,
  apis.Heartbeat,
  apis.LeaveGroup,
  apis.ConsumerGroupHeartbeat,
  apis.StreamsGroupHeartbeat,
])(
  'a version of $name from a newer broker is offered, and passes unread',
  ({ key, maxVersion }) => {
    const apiKeys = [{ apiKey: key, minVersion: 0, maxVersion: maxVersion + 1 }];
    const frame = encodeResponse(ApiVersions, { version: 0, correlationId: 1 }, { apiKeys });
    const offered = offerVersions(0).respond!(frame, false) as Buffer;
    expect(decodeResponse(ApiVersions, 0, offered).apiKeys).toEqual(apiKeys);

    const tap = new ConnectionTap(new Tapped().core, { address: '' }, undefined, {} as never);
    expect(tap.watchesGroupRequest(key, maxVersion)).toBe(true);
    expect(tap.watchesGroupRequest(key, maxVersion + 1)).toBe(false);
  },
);
