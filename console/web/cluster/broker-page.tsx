import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useApi } from '../api/client.ts';
import { Empty, Notice, Page, Stat, Stats } from '../ui/blocks.tsx';
import { formatBytes, formatCount } from '../ui/format.ts';
import { AdminButton } from '../ui/forms.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { useLastPathSegment } from '../ui/location.ts';
import { withQuery } from '../ui/url.ts';
import { PartitionsTable } from './partitions-table.tsx';

export function BrokerPage(): ReactNode {
  const id = useLastPathSegment();
  const navigate = useNavigate();
  const cluster = useApi('/cluster');
  const held = useApi('/partitions', { query: { broker: id } });
  const broker = cluster.data?.brokers.find((each) => String(each.id) === id);
  const about = [broker?.address, broker?.rack && `rack ${broker.rack}`]
    .filter(Boolean)
    .join(' · ');
  const drain = (): void => void navigate(withQuery('/moves/new', { tab: 'drain', broker: id }));
  return (
    <Page
      title={`Broker ${id}`}
      parent={['Brokers', '/brokers']}
      about={about}
      actions={broker && <AdminButton onClick={drain}>Drain this broker</AdminButton>}
    >
      <Loaded query={cluster} what="The state of this broker">
        {() =>
          broker ? (
            <>
              {!broker.online && (
                <Notice tone="bad" title="This broker is down.">
                  Partitions with no other replica in sync are offline until it returns.
                </Notice>
              )}
              <Stats>
                <Stat label="Leads" value={formatCount(broker.leaders)} note="partitions" />
                <Stat label="Holds" value={formatCount(broker.replicas)} note="replicas" />
                <Stat
                  label="Out of sync"
                  value={formatCount(broker.outOfSync)}
                  note="replicas"
                  tone={broker.outOfSync > 0 && 'bad'}
                />
                <Stat label="Size" value={formatBytes(broker.bytes)} />
                <Stat
                  label="Disk free"
                  value={formatBytes(broker.freeBytes)}
                  note={broker.diskBytes !== null && `of ${formatBytes(broker.diskBytes)}`}
                />
              </Stats>
              <Loaded query={held} what="The list of partitions" quiet>
                {({ partitions }) => <PartitionsTable title="Partitions" partitions={partitions} />}
              </Loaded>
            </>
          ) : (
            <div className="card">
              <Empty title="The cluster has no such broker" />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
